"""Block, compare, classify and decide."""
