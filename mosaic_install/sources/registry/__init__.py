"""Packages as sources. The user's own npm or pip fetches them, and checks their digests."""
