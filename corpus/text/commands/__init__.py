"""The commands of `catalink text` that use what was imported and trained."""
