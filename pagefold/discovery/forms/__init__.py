"""Reads a page's forms, and decides which are query interfaces."""
