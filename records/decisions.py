"""The words for a link's decision, which the linker writes and the ingester reads."""

CONFIDENT, UNCERTAIN, NO_MATCH = "confident", "uncertain", "no_match"
