"""The read-only view of a home."""
