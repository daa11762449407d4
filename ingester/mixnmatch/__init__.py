"""Handing uncertain links to the people at Mix'n'match, and reading their decisions back."""
