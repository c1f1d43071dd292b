"""Archives as sources, and the unpacking that packages share."""
