"""What an item's history shows."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import httpx
import orjson
from msgspec import Meta

from ingester.replies import Page
from ingester.statements import statements_of, with_value
from wikidata.api import Json, query

_REVISIONS_PER_REQUEST = 50
_MOST_REVISIONS_READ = 500
_PAGES = Annotated[dict[str, Page], Meta(min_length=1)]

# Wikibase starts each summary with what the edit did. These kinds take no statement's value away.
_HARMLESS = re.compile(
    r"/\* (wbset(label|description|aliases|sitelink|reference|qualifier|claim-create)|wbcreateclaim"
    r"|wbremove(references|qualifiers)|wblinktitles|clientsitelink|wbeditentity-(create|update-languages))"
)
_ONE_STATEMENT = re.compile(r"/\* (wbsetclaim-update:|wbremoveclaims-remove:1\|)[^*]*\*/ \[\[Property:(P\d+)\]\]")
_MERGE = re.compile(r"/\* wbmergeitems-from:[^*]*\|(Q\d+) \*/")


class HistoryUnknown(Exception):
    """It would take more reading than one edit is worth, or cannot be read."""


def revisions(client: httpx.Client, qid: str) -> Iterator[Json]:
    """The newest first, each with its `revid` and `comment`."""
    return _query(client, {"titles": qid, "rvprop": "ids|comment", "rvlimit": "max"})


def once_held(client: httpx.Client, qid: str, property: str, value: str) -> bool:
    """Whether an earlier revision had a value that the item now lacks. Items merged into it count as part of it."""
    qids = [qid]
    for each in qids:
        history = list(revisions(client, each))
        if _shows(client, history, property, value):
            return True
        merged = {found[1] for revision in history if (found := _MERGE.match(revision.get("comment", "")))}
        qids += sorted(merged.difference(qids))
    return False


def _shows(client: httpx.Client, history: list[Json], property: str, value: str) -> bool:
    named = re.compile(rf"/\*[^*]*\*/ \[\[Property:{property}\]\]: {re.escape(value)}(, |$)")
    if any(named.match(each.get("comment", "")) for each in history):
        return True
    # An undo, a rollback or an edit of the whole item does not name what it drops, so look at what it found.
    found = [str(old["revid"]) for new, old in pairwise(history) if _may_drop(new.get("comment", ""), property)]
    if len(found) > _MOST_REVISIONS_READ:
        raise HistoryUnknown("the item's history is too long to check")
    return any(_holds(content, property, value) for content in _contents(client, found))


def _holds(content: str, property: str, value: str) -> bool:
    try:
        return bool(with_value(statements_of(orjson.loads(content), property), value))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise HistoryUnknown("an old revision of the item cannot be read") from None


def _may_drop(comment: str, property: str) -> bool:
    one = _ONE_STATEMENT.match(comment)
    return one[2] == property if one else not _HARMLESS.match(comment)


def _contents(client: httpx.Client, ids: list[str]) -> Iterator[str]:
    for start in range(0, len(ids), _REVISIONS_PER_REQUEST):
        wanted = "|".join(ids[start : start + _REVISIONS_PER_REQUEST])
        for revision in _query(client, {"revids": wanted, "rvprop": "ids|content", "rvslots": "main"}):
            if text := revision.get("slots", {}).get("main", {}).get("*"):  # An admin can hide a revision.
                yield text


def _query(client: httpx.Client, parameters: dict[str, str]) -> Iterator[Json]:
    following: dict[str, str] = {}
    while True:
        pages, following = query(client, "pages", _PAGES, {"prop": "revisions", **parameters, **following})
        for page in pages.values():
            yield from page.get("revisions", ())
        if not following:
            return
