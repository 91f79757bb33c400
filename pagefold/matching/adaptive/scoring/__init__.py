"""Comparisons in; log odds out. Also what is learned from the stream and from answers."""
