"""Proposes a config from a sample of the input. See docs/init.md."""
