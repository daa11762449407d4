"""The text of an article or a news feed on the web."""
