"""Comparing an item with a candidate. A feature is NaN where either side has nothing to compare."""
