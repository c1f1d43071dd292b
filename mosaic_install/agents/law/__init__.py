"""The law as a machine can check it, and what the lower layers say about it."""
