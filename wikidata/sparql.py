"""One query to the query service, whether Blazegraph or QLever."""

import re
from contextlib import suppress
from http.client import HTTPException, IncompleteRead
from typing import TypeAlias
from urllib.error import HTTPError

import msgspec
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from runtime.errors import CatalinkError, cause_of
from runtime.http import LARGEST_REPLY, HttpSettings, TryAgain, check_status, retrying, user_agent
from wikidata.entity_json import Term
from wikidata.settings import WikidataSettings

Row: TypeAlias = tuple[str, ...]

_ENTITY = "http://www.wikidata.org/entity/"
# QLever predeclares no prefix, and Blazegraph rejects one that is declared twice.
_PREFIXES = f"""PREFIX wd: <{_ENTITY}>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX schema: <http://schema.org/>
"""
_SAYS_TIMEOUT = re.compile(r"timed? ?out|time limit", re.IGNORECASE)


class TimedOut(Exception):
    """The query is too large for the service's time limit, or its reply for our memory."""


class _Results(msgspec.Struct):
    bindings: list[dict[str, Term]]


class _Reply(msgspec.Struct):
    results: _Results


class QueryService:
    def __init__(self) -> None:
        self.url = WikidataSettings.load().sparql_url
        self._what = f"cannot query {self.url}"
        self._wrapper = SPARQLWrapper(self.url, returnFormat=JSON, agent=user_agent(needs_contact=True))
        # Replies to GET are cached for five minutes, those that were cut off too.
        self._wrapper.setMethod(POST)
        self._wrapper.setOnlyConneg(True)
        self._wrapper.setTimeout(max(round(HttpSettings.load().timeout), 1))

    def select(self, variables: tuple[str, ...], pattern: str, *, can_split: bool) -> list[Row]:
        """Every row, with items as QIDs and "" for an unbound variable.

        A timeout raises `TimedOut` if the caller can split the query, and is tried again otherwise.
        """
        self._wrapper.setQuery(f"{_PREFIXES}SELECT ?{' ?'.join(variables)} WHERE {{\n{pattern}\n}}")

        def attempt() -> _Reply:
            try:
                return self._parse(self._send())
            except TimedOut:
                if can_split:
                    raise
                raise TryAgain("even the smallest slice of the query is too large or times out") from None

        return [
            tuple(row[name].value.removeprefix(_ENTITY) if name in row else "" for name in variables)
            for row in retrying(self._what, attempt).results.bindings
        ]

    def _send(self) -> bytes:
        try:
            with self._wrapper.query().response as response:
                body: bytes = response.read(LARGEST_REPLY + 1)
        except SPARQLWrapperException as error:  # It wraps a few statuses, and keeps their body as text.
            if not isinstance(refusal := error.__context__, HTTPError):
                raise
            raise self._failure(refusal, str(error)) from error
        except HTTPError as error:
            raise self._failure(error, _body_of(error)) from error
        except (TimeoutError, IncompleteRead) as error:
            raise TimedOut from error
        except (OSError, HTTPException) as error:
            raise TryAgain(cause_of(error)) from error
        if len(body) > LARGEST_REPLY:
            raise TimedOut
        return body

    def _failure(self, refusal: HTTPError, body: str) -> Exception:
        status, wait = refusal.code, refusal.headers.get("Retry-After")
        # Blazegraph reports a timeout under 500, QLever under 429 and a gateway under 504.
        if status == 504 or (status in (408, 429, 500) and not wait and _SAYS_TIMEOUT.search(body)):
            return TimedOut()
        if status == 403:
            return CatalinkError(
                f"{self._what}: HTTP 403; the service does not admit this User-Agent, or has banned it for a day"
            )
        check_status(status, wait, self._what)
        return CatalinkError(f"{self._what}: HTTP {status}")

    def _parse(self, body: bytes) -> _Reply:
        try:
            return msgspec.json.decode(body, type=_Reply)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            # Once output has begun the status stays 200, and a timeout only breaks the JSON.
            if body.lstrip().startswith(b"{"):
                raise TimedOut from error
            raise TryAgain("the reply is not SPARQL results in JSON") from error


def _body_of(refusal: HTTPError) -> str:
    with refusal, suppress(OSError, HTTPException):
        return refusal.read(LARGEST_REPLY).decode(errors="replace")
    return ""
