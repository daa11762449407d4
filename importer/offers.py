"""A dump that a catalog offers for download."""

import re
from dataclasses import dataclass
from datetime import datetime

import httpx

from runtime.errors import CatalinkError
from runtime.http import request


@dataclass(frozen=True)
class Offer:
    kind: str  # which of the catalog's dumps it is, in every version
    name: str  # of the file
    url: str
    version: str  # changes whenever the content does
    date: datetime | None
    sha256: str | None = None
    validator: str | None = None  # an ETag or a date, for a URL whose content changes


def published_checksums(client: httpx.Client, url: str, names: list[str]) -> dict[str, str]:
    """The SHA-256 of each file, from a list as `sha256sum` writes it."""
    lines = re.findall(r"^([0-9a-fA-F]{64})[ \t]+\*?(\S+)", request(client, "GET", url).text, re.MULTILINE)
    checksums = {name: checksum.lower() for checksum, name in lines}
    for name in names:
        if name not in checksums:
            raise CatalinkError(f"{url} gives no checksum for {name}")
    return checksums
