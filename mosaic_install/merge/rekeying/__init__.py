"""Move and remove keys as a release says, in the base and in the user's file, before they merge."""
