"""The owner's standing rules, read from Markdown as data."""
