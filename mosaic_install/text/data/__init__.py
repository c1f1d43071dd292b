"""Read JSON, TOML, YAML and front matter as maps and lists, and find where each entry stands."""
