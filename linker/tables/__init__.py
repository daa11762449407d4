"""Matching two tables and deduplicating one, with or without labels."""

from linker.tables.api import dedupe, match, score_pairs
from linker.tables.results import ScoredPairs

__all__ = ["ScoredPairs", "dedupe", "match", "score_pairs"]
