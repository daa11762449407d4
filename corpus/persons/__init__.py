"""Finding the persons in historical documents, and telling which mentions are of the same person."""
