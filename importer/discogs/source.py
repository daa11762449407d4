"""Discogs lists a year's dumps on an HTML page, and allows only a handful of requests in an hour."""

import html
import re
from datetime import UTC, datetime
from urllib.parse import unquote, urljoin

import httpx

from importer.offers import Offer, published_checksums
from importer.settings import DownloadSettings
from runtime.errors import CatalinkError
from runtime.http import NotFound, request

_DUMPS = ("artists.xml.gz", "masters.xml.gz")
# It is published last, so a month that has it is complete.
_CHECKSUMS = "CHECKSUM.txt"


def newest(client: httpx.Client) -> list[Offer]:
    site, year = DownloadSettings.load().discogs_url, datetime.now(UTC).year
    for listed_year in (year, year - 1):
        links = _links(client, f"{site}?prefix=data%2F{listed_year}%2F")
        for name in sorted(links, reverse=True):
            dumps = [name.removesuffix(_CHECKSUMS) + dump for dump in _DUMPS]
            if name.endswith(_CHECKSUMS) and all(dump in links for dump in dumps):
                checksums = published_checksums(client, links[name], dumps)
                return [
                    Offer(kind, dump, links[dump], checksums[dump], date_in(dump), checksums[dump])
                    for kind, dump in zip(_DUMPS, dumps, strict=True)
                ]
    raise CatalinkError(
        f"{site} lists no complete dump for {year} or {year - 1}; if the page has changed, "
        "download the artists and masters yourself and give them with --dump"
    )


def date_in(name: str) -> datetime | None:
    found = re.search(r"discogs_(\d{8})_", name)
    try:
        return datetime.strptime(found[1], "%Y%m%d") if found else None
    except ValueError:
        return None


def _links(client: httpx.Client, url: str) -> dict[str, str]:
    """The URLs on a listing, by the name of their file."""
    try:
        page = request(client, "GET", url)
    except NotFound:  # The year's first dump is not out yet.
        return {}
    targets = map(html.unescape, re.findall(r"""href=["']?([^"'\s>]+)""", page.text, re.IGNORECASE))
    return {
        found[0]: urljoin(str(page.url), target)
        for target in targets
        if (found := re.search(r"discogs_\d{8}_[\w.]+$", unquote(target)))
    }
