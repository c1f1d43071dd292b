"""The closer look at JSON, TOML and YAML."""
