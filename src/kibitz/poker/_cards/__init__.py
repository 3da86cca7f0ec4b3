"""Cards, hand strength and ranges."""
