"""The only code that changes a home."""
