"""Checking the links on Wikidata against the catalog. Each check gives findings, and some of those an edit."""
