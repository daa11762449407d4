"""Wikimedia keeps a folder for each day's dumps, and a status file in it that says which of them are complete."""

import re
from datetime import datetime
from typing import ClassVar

import httpx
from pydantic import Field

from importer.offers import Offer
from importer.settings import Folder
from importer.wikipedia.site import database_of
from runtime.errors import CatalinkError
from runtime.http import NotFound, request
from runtime.settings import Section

_DUMPS = ("pages-articles.xml.bz2", "page_props.sql.gz", "langlinks.sql.gz")
_DAYS_TRIED = 4


class WikipediaSettings(Section):
    table: ClassVar[str] = "wikipedia"

    dumps_url: Folder = Field("https://dumps.wikimedia.org/", description="Wikimedia's dumps, or a mirror of them.")


def newest(client: httpx.Client, language: str) -> list[Offer]:
    """The dumps of one day, so that the pages' ids agree."""
    database = database_of(language)
    folder = f"{WikipediaSettings.load().dumps_url}{database}/"
    try:
        listing = request(client, "GET", folder).text
    except NotFound:
        raise CatalinkError(
            f"{folder} does not exist; is {language} the code of a Wikipedia, like en, es or zh?"
        ) from None
    for day in sorted(set(re.findall(r"""href=["']?(20\d\d[01]\d[0-3]\d)/""", listing)), reverse=True)[:_DAYS_TRIED]:
        finished = _finished(client, f"{folder}{day}/dumpstatus.json")
        names = {kind: f"{database}-{day}-{kind}" for kind in _DUMPS}
        if all(name in finished for name in names.values()):
            date = datetime.strptime(day, "%Y%m%d")
            return [
                # The files of a day never change, and their formats carry checksums of their own.
                Offer(kind, name, url, finished[name] or day, date, validator=_validator(client, url))
                for kind, name in names.items()
                if (url := f"{folder}{day}/{name}")
            ]
    raise CatalinkError(
        f"{folder} lists no complete dump; if the site has changed, "
        "download pages-articles and page_props yourself and give them with --dump"
    )


def _finished(client: httpx.Client, url: str) -> dict[str, str | None]:
    """The SHA-1 of each complete file, by its name."""
    try:
        jobs = [job for job in request(client, "GET", url).json()["jobs"].values() if job["status"] == "done"]
        return {name: file.get("sha1") for job in jobs for name, file in job.get("files", {}).items()}
    except (NotFound, ValueError, KeyError, TypeError, AttributeError):
        return {}


def _validator(client: httpx.Client, url: str) -> str | None:
    return request(client, "HEAD", url).headers.get("Last-Modified")
