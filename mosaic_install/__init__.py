"""mosaic: upgrades a framework's files without losing a line of the user's."""
