"""Read the files that have one setting to a line: INI, `.env`, nginx and their like."""
