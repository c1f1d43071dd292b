"""Random histories of releases, edits and commands, and what must hold after each command."""
