"""Reasoning frameworks: a persona's ordered steps, and answers that follow them."""
