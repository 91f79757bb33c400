"""Reads files, folders and standard input as batches of events."""

from pagefold.streams.inputs.batches import read_batches

__all__ = ["read_batches"]
