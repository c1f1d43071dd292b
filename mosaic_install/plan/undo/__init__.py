"""Going back: rollback, and the recovery of files that were edited after a crash."""
