"""MusicBrainz exports twice a week, each time into a folder that the file LATEST then names."""

from datetime import datetime

import httpx

from importer.offers import Offer, published_checksums
from importer.settings import DownloadSettings
from runtime.errors import CatalinkError
from runtime.http import request

# The other archives are not CC0, and are never fetched.
_CORE = "mbdump.tar.bz2"


def newest(client: httpx.Client) -> list[Offer]:
    exports = DownloadSettings.load().musicbrainz_url
    latest = request(client, "GET", f"{exports}LATEST").text.strip()
    try:
        date = datetime.strptime(latest, "%Y%m%d-%H%M%S")
    except ValueError:
        raise CatalinkError(f"{exports}LATEST does not name an export: it starts {latest[:40]!r}") from None
    checksum = published_checksums(client, f"{exports}{latest}/SHA256SUMS", [_CORE])[_CORE]
    return [Offer(_CORE, _CORE, f"{exports}{latest}/{_CORE}", checksum, date, checksum)]
