"""`catalink serve`: the review and overview pages, and the reconciliation service."""
