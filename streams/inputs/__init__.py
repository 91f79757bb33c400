"""Reads files, folders and standard input as batches of events."""

from pagefold.streams.inputs.batches import batch_events, read_batches

__all__ = ["batch_events", "read_batches"]
