"""From linked items to a stored model."""
