"""A polite, form-focused crawler."""
