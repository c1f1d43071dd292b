"""Taking the user's text out of a framework file, into its overrides file."""
