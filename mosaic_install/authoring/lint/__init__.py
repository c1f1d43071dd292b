"""`framework lint`: what a release should not ship, found by reading it."""
