"""Where releases come from: a folder or git."""
