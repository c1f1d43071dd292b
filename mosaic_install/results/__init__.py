"""The public values that the API returns. Each `to_json` spells out what `--json` prints."""
