"""Turns the text of a field into a clean value of its type."""
