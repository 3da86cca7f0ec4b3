"""What a seat can know about hidden cards, and deals that fit it."""
