"""Where the user's text may go: who can read it there, who keeps a copy, and parking."""
