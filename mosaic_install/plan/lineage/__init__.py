"""Which file of one release is which of another, and what it held in earlier ones."""
