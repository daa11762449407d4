"""IMDb rebuilds its dumps daily under the same URLs, and publishes no checksums."""

import secrets
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from importer.offers import Offer
from importer.settings import DownloadSettings
from runtime.http import request


def newest(client: httpx.Client) -> list[Offer]:
    settings = DownloadSettings.load()
    return [_offer(client, settings.imdb_url, f"{name}.tsv.gz") for name in dict.fromkeys(settings.imdb_datasets)]


def _offer(client: httpx.Client, folder: str, name: str) -> Offer:
    headers = request(client, "HEAD", folder + name).headers
    tag, modified = headers.get("ETag"), headers.get("Last-Modified")
    # A weak tag does not promise the same bytes, so it cannot guard a resumed download.
    validator = tag if tag and not tag.startswith("W/") else modified
    # With neither header nothing shows that the file is unchanged.
    version = tag or modified or secrets.token_hex(8)
    return Offer(name, name, folder + name, version, _date(modified), validator=validator)


def _date(header: str | None) -> datetime | None:
    try:
        return parsedate_to_datetime(header or "").astimezone(UTC).replace(tzinfo=None)
    except ValueError:
        return None
