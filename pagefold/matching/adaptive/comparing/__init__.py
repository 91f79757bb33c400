"""Pairs of profiles in; what they share, and where they differ, out."""
