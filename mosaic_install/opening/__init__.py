"""Opening a home for reading, with its record, which a clone has to complete."""
