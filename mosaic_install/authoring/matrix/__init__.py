"""The migration matrix: every known start, taken to the current release in a scratch folder."""
