"""Checking whether the URLs in a catalog still lead anywhere."""
