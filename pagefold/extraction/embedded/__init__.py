"""Data that a page embeds for machines: JSON-LD, microdata, RDFa, Open Graph, and JSON state in scripts."""

from pagefold.extraction.embedded.records import embedded_records, embedded_rows

__all__ = ["embedded_records", "embedded_rows"]
