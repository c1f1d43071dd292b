"""Planning what reaches a harness: linked blocks, launches, and the removal of old contracts."""
