"""Writes entities as files, or as rows in a database."""
