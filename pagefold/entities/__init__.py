"""Entities: stable ids, versions and merged records, derived from records and their grouping."""
