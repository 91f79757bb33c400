"""Faust agents: thin loops around the stages."""
