"""Decides which records are the same thing."""
