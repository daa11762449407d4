"""Turning the bytes of a user's file into text."""

from runtime.errors import CatalinkError

# What Windows saves, around the world. Rarer encodings would be mistaken for these too often.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "cp932", "gb18030", "cp949", "big5"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
)
# A code page's bytes seldom happen to be UTF-8, so this many sound letters for each bad one mark a damaged file.
_SOUND_PER_BAD = 4


def decoded(content: bytes, source: object = "the file") -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    encoding = (found or "utf-8").lower()
    if not encoding.startswith(("utf", "ascii")):
        _refuse_damaged_utf8(content, source)
    return content.decode(encoding, "replace"), encoding


def _refuse_damaged_utf8(content: bytes, source: object) -> None:
    """Read in a code page for the sake of one stray byte, all its other accents would come out wrong."""
    text = content.decode(errors="replace")
    bad = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - bad
    if bad and sound >= _SOUND_PER_BAD * bad and "\0" not in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise CatalinkError(f"cannot read {source}: it is in UTF-8, but line {line:,} is not; mend that line")
