"""One adapter per source: from a dump to stored records."""
