"""Turning the bytes of a user's file into text."""


def decoded(content: bytes) -> tuple[str, str | None]:
    """The text, and the encoding that it was read in."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"])
    return found.unicode_markup or "", found.original_encoding
