"""Getting the contract to a harness: by its command line, or through its global file."""
