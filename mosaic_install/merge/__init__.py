"""Pure 3-way merging."""
