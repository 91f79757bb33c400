"""Gives the columns of a template or a list the user's field names."""
