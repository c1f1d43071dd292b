"""What may stop a finished Plan from being written: `--atomic` and `--validate`."""
