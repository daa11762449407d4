"""Mention detection: a network that is trained on CoNLL files and finds typed mentions in raw text."""
