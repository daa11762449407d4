"""Settings, errors, progress and other plumbing that knows nothing of linking."""
