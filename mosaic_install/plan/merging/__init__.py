"""Merging a file of the home: after its key steps, and among other frameworks' entries."""
