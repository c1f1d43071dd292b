"""Merge the files that have one setting to a line."""
