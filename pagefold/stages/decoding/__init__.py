"""Turns what arrived into a page or a ready-made record, whatever shape its producer gave it."""

from pagefold.stages.decoding.decoder import EventDecoder

__all__ = ["EventDecoder"]
