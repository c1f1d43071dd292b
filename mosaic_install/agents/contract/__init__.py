"""Composes a home's files into what an agent reads."""
