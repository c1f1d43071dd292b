"""The closer look at Markdown."""
