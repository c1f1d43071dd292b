"""The ways in which people write a setting or a waiver. Each reader takes lower-case text."""
