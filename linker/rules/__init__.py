"""Linking by rules, with no model. The links go to a file, and never replace the stored ones."""
