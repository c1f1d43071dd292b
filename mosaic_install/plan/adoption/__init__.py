"""Finding the bases of a home that has no record. `adopt` is the way in."""
