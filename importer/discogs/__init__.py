"""Discogs' dumps."""
