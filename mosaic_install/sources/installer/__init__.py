"""Releases that are what a framework's own installer writes."""
