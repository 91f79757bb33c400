"""Scored pairs in; groups and doubtful pairs out."""
