"""Linear programs and sequence forms, solved in exact rationals."""
