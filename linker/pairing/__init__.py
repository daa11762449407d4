"""From the store to compared pairs: the items, the catalog, and the cleaning that both get."""
