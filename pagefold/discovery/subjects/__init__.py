"""Decides what a page is about."""
