"""The JSON API, one module for each group of pages. docs/console.md describes every route."""

from pagefold.console.api import entities, overview, review, sites

ENDPOINTS = [*overview.ENDPOINTS, *entities.ENDPOINTS, *review.ENDPOINTS, *sites.ENDPOINTS]
