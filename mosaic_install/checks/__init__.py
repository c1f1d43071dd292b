"""`status` and `doctor`: findings about a home."""
