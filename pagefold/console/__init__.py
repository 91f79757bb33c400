"""The web console: its server, JSON API and pages."""
