"""Finds the records in pages."""
