"""Finds searchable databases behind forms: a crawler, a page classifier and a form classifier."""
