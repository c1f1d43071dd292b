"""Findings about a home, and checks of a framework."""
