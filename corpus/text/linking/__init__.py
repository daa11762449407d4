"""Finding names in a text by Wikipedia's anchors, and linking them to its pages."""
