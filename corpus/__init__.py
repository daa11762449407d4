"""Running text: persons in historical documents, and the authors and experts of papers."""
