"""Downloading dumps into the workspace. A file gets its own name only once it is whole and checked."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import httpx

from importer.offers import Offer
from runtime.errors import CatalinkError, explained
from runtime.files import flush_to_disk
from runtime.fingerprints import of_content
from runtime.http import TryAgain, check_status, retrying
from runtime.progress import note, step

_RANGE_NOT_SATISFIABLE = 416


def location_of(offer: Offer, folder: Path) -> Path:
    """Each version has a folder of its own, so the pieces of two are never joined."""
    return folder / hashlib.sha256(f"{offer.name} {offer.version}".encode()).hexdigest()[:16] / offer.name


def clear_old_dumps(offers: Sequence[Offer], folder: Path) -> None:
    """Only what was downloaded goes: the user may keep dumps of their own here."""
    kept = {location_of(offer, folder).parent for offer in offers}
    for version in set(folder.glob("[0-9a-f]" * 16)) - kept:
        shutil.rmtree(version)


def download(client: httpx.Client, offer: Offer, folder: Path) -> Path:
    path = location_of(offer, folder)
    if path.exists():
        return path
    partial, what = path.with_name(f"{path.name}.part"), f"cannot download {offer.url}"
    note(f"Downloading {offer.url}")
    with explained(f"cannot write {partial}", OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        retrying(what, lambda: _attempt(client, offer, partial, what))
        flush_to_disk(partial)
        return partial.replace(path)


def _attempt(client: httpx.Client, offer: Offer, partial: Path, what: str) -> None:
    # Without a checksum or a validator, nothing shows that two pieces come from one file.
    have = partial.stat().st_size if partial.exists() and (offer.sha256 or offer.validator) else 0
    with client.stream("GET", offer.url, headers=_headers(offer, have)) as response:
        resumed = response.status_code in (httpx.codes.PARTIAL_CONTENT, _RANGE_NOT_SATISFIABLE)
        if not resumed:
            check_status(response.status_code, response.headers.get("Retry-After"), what)
            _receive(response, partial, 0)
        elif _is_the_rest(response, offer, have):
            _receive(response, partial, have)
        elif response.headers.get("Content-Range") != f"bytes */{have}" or not offer.sha256:
            partial.unlink(missing_ok=True)
            raise TryAgain("the server sent the wrong part of the file", wait=0)
    if offer.sha256 and (found := _sha256(partial)) != offer.sha256:
        partial.unlink()
        if resumed:  # The fault may lie in the earlier piece.
            raise TryAgain("the checksum is wrong", wait=0)
        raise CatalinkError(f"{what}: its checksum is {found}, but the published one is {offer.sha256}")


def _headers(offer: Offer, have: int) -> dict[str, str]:
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    if have and offer.validator:
        headers["If-Range"] = offer.validator
    return headers


def _is_the_rest(response: httpx.Response, offer: Offer, have: int) -> bool:
    span = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
    if not span or (int(span[1]), int(span[2]) + 1) != (have, int(span[3])):
        return False
    return not offer.validator or offer.validator in map(response.headers.get, ("ETag", "Last-Modified"))


def _receive(response: httpx.Response, partial: Path, have: int) -> None:
    """httpx raises an error if fewer bytes come than were announced."""
    announced = response.headers.get("Content-Length")
    with (
        step(f"Downloading {partial.stem}", have + int(announced) if announced else None) as advance,
        partial.open("ab" if have else "wb") as file,
    ):
        advance(have)
        # Raw, since a server may label a .gz file as gzip-encoded, and the checksum is of the file.
        for chunk in response.iter_raw():
            advance(file.write(chunk))


def _sha256(path: Path) -> str:
    with step(f"Checking {path.stem}"):
        return of_content(path)
