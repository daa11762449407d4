"""Who wrote a corpus of papers, and who knows most about a topic."""
