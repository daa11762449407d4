"""From scored pairs to decisions, and the precision that confident ones promise."""
