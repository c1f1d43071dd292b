"""The stored formats. Every key is spelled out here, so that a field's name is never the format."""
