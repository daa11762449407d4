"""Turning the bytes of a user's file into text."""

# What Windows saves, around the world. Rarer encodings would be mistaken for these too often.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "cp932", "gb18030", "cp949", "big5"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
)


def decoded(content: bytes) -> tuple[str, str | None]:
    """The text, and the encoding that it was read in."""
    import chardet

    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"] or "utf-8"
    return content.decode(encoding, "replace"), encoding.lower()
