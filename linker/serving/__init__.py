"""The linker for one request at a time: cards to review, and answers to queries."""
