"""Wikipedia: from its dumps to a dictionary of anchors."""
