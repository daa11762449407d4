"""Turning the bytes of a user's file into text."""

from runtime.progress import note

# What Windows saves, around the world. Rarer encodings would be mistaken for these too often.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "cp932", "gb18030", "cp949", "big5"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
)


def decoded(content: bytes, source: object = None) -> str:
    """A code page is a guess, so the user is told of it, unless this is only a peek with no `source`."""
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    encoding = (found or "utf-8").lower()
    if source and not encoding.startswith(("utf", "ascii")):
        note(f"{source} is not in UTF-8, and was read as {encoding}. If its letters come out wrong, save it as UTF-8.")
    return content.decode(encoding, "replace")
