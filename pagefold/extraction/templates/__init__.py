"""Learns the template behind a site's detail pages with EXALG+, and reads later pages with it."""
