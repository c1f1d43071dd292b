"""The features for AI coding agents. Nothing below this package knows of them."""
