"""Wikidata as it is today: the query service says which items, and the Action API gives their data."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from runtime.progress import note, step
from store.models import now
from store.pairs import table_of
from wikidata.api import EVERYTHING, Json, checked, get_entities, open_paced_client
from wikidata.digests import DIGEST_VERSION, digest_of, labels_of
from wikidata.entity_json import EntityJson, Labelled, Revision
from wikidata.notebook import Notebook, Section, in_batches, open_notebook
from wikidata.properties import SUBCLASS_OF
from wikidata.settings import WikidataSettings
from wikidata.slices import Slice, answers
from wikidata.source import HOLDINGS, TIES, Selectors
from wikidata.sparql import QueryService, Row

_HOUR = 3600
_CLASSES_PER_QUERY = 200
_ITEMS_PER_QUERY = 2000
_DIGESTS_PER_READ = 10_000


def notebook_path(home: Path) -> Path:
    wiki = hashlib.sha256(f"{WikidataSettings.load().api_url} {DIGEST_VERSION}".encode()).hexdigest()[:12]
    return home / "cache" / "wikidata" / f"fetched-{wiki}.sqlite"


@contextmanager
def open_live(home: Path) -> Iterator["LiveSource"]:
    """If the block fails, the next fetch goes on from there. If not, the next one lists the items anew."""
    settings = WikidataSettings.load()
    with open_paced_client() as client, open_notebook(notebook_path(home)) as notebook:
        for seldom_changed in (notebook.labels, notebook.children, notebook.parents):
            seldom_changed.forget(older_than=settings.keep_days * 24 * _HOUR)
        for progress in (notebook.answers, notebook.timeouts):
            progress.forget(older_than=settings.resume_hours * _HOUR)
        yield LiveSource(client, notebook)
        notebook.answers.forget()
        notebook.timeouts.forget()


class LiveSource:
    """See `wikidata.source.Source`."""

    is_live = True

    def __init__(self, client: httpx.Client, notebook: Notebook) -> None:
        self._client, self._service = client, QueryService()
        self._batch_size = WikidataSettings.load().ids_per_request
        self._read: set[str] = set()  # items whose digest is up to date
        self._gone: set[str] = set()  # deleted or merged
        self.name, self.date, self.notebook = self._service.url, now(), notebook
        self.redirects: dict[str, str] = {}
        self.skipped: Counter[str] = Counter()

    def children(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        return self._neighbours(self.notebook.children, f"?item wdt:{SUBCLASS_OF} ?value .", classes)

    def parents(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        return self._neighbours(self.notebook.parents, f"?value wdt:{SUBCLASS_OF} ?item .", classes)

    def candidates(self, selectors: Selectors, earlier: Sequence[str]) -> Iterable[str]:
        listed = self._listed_revisions(selectors)
        if not listed:  # The service is the wrong one, or is being reloaded: keep nothing that it has said.
            for section in (self.notebook.answers, self.notebook.children, self.notebook.parents):
                section.forget()
            return ()
        # An item that has left the listing is looked at once more: it may have been merged.
        return self._update(dict.fromkeys(earlier, 0) | listed)

    def note_labels(self, qids: Sequence[str]) -> None:
        unknown = sorted(set(qids) - self.notebook.labels.get(qids).keys())
        for batch in self._entities("Fetching names and places", unknown, "labels"):
            self.notebook.labels.put((qid, _labels(json)) for qid, json in batch)

    def holdings(self, pid: str) -> pa.Table:
        """The query service lags, so an item that was read speaks for itself."""
        pattern = f"?item p:{pid} ?statement . ?statement ps:{pid} ?tid . ?statement wikibase:rank ?rank ."
        # IMDb's million statements never fit in one query.
        slices = Slice(("item", "tid", "rank"), pattern).split()
        tables = [table_of(rows, HOLDINGS) for rows in self._answers(f"Listing holders of {pid}", slices)]
        listed = pa.concat_tables(tables)
        ranks = pc.ascii_lower(pc.replace_substring_regex(listed["rank"], r"^.*#|Rank$", ""))
        known = pc.is_in(listed["qid"], pa.array(self._read | self._gone, pa.string()))
        tables = [listed.set_column(2, "rank", ranks).filter(pc.invert(known))]
        for qids in in_batches(sorted(self._read), _DIGESTS_PER_READ):
            digests = self.notebook.digests.get(qids).items()
            rows = [(qid, *each[1:]) for qid, digest in digests for each in digest.identifiers if each[0] == pid]
            tables.append(table_of(rows, HOLDINGS))
        return pa.concat_tables(tables)

    def ties(self, pids: Sequence[str], qids: Sequence[str]) -> pa.Table:
        pattern = f"?item {'|'.join(f'wdt:{pid}' for pid in pids)} ?value ."
        slices = [Slice(("item", "value"), pattern, each) for each in in_batches(qids, _ITEMS_PER_QUERY)]
        tables = [table_of(rows, TIES) for rows in self._answers("Listing related items", slices)]
        return pa.concat_tables([TIES.empty_table(), *tables])

    def _listed_revisions(self, selectors: Selectors) -> dict[str, int]:
        """0 where the service does not know the revision."""
        slices = [
            Slice(
                ("item", "revision"),
                # `wdt:` would hide an occupation behind a preferred one.
                f"?statement ps:{pid} ?value . ?item p:{pid} ?statement .\n"
                "OPTIONAL { ?item schema:version ?revision }",
                batch,
            )
            for pid, classes in selectors.items()
            for batch in in_batches(sorted(classes), _CLASSES_PER_QUERY)
        ]
        rows = (row for rows in self._answers("Listing items", slices) for row in rows)
        return {qid: int(revision) if revision.isdecimal() else 0 for qid, revision in rows}

    def _update(self, latest: dict[str, int]) -> set[str]:
        """Fetch the items whose noted revision is not the latest. Returns those that exist."""
        noted = self.notebook.revisions.get(latest)
        unsure = [qid for qid in noted if not latest[qid]]
        for batch in self._entities("Checking for changes", unsure, "info"):
            found = {qid: json.get("lastrevid", 0) for qid, json in batch if json.get("id") == qid}
            latest |= checked(found, dict[str, Revision], "revisions")
        current = {qid for qid, revision in noted.items() if 0 < latest[qid] <= revision}
        changed = sorted(latest.keys() - current)
        note(f"Wikidata: {len(latest):,} items, of which {len(changed):,} are new or changed")
        for batch in self._entities("Fetching items", changed, EVERYTHING):
            current |= self._note_items(batch)
        self._read |= current
        return current

    def _note_items(self, batch: list[tuple[str, Json]]) -> set[str]:
        entities = []
        for qid, json in batch:
            if "missing" in json:
                self._gone.add(qid)
                continue
            try:
                entities.append(entity := msgspec.convert(json, EntityJson))
            except msgspec.ValidationError:
                self.skipped["malformed entity"] += 1
                continue
            if entity.id != qid:
                self._gone.add(qid)
                self.redirects[qid] = entity.id
        # In this order, an interruption never leaves a revision without its digest.
        self.notebook.digests.put((each.id, digest_of(each)) for each in entities)
        self.notebook.revisions.put((each.id, each.lastrevid) for each in entities)
        return {each.id for each in entities}

    def _neighbours(self, noted: Section[list[str]], pattern: str, classes: Sequence[str]) -> dict[str, list[str]]:
        known = noted.get(classes)
        for batch in in_batches([qid for qid in classes if qid not in known], _CLASSES_PER_QUERY):
            found: dict[str, list[str]] = {qid: [] for qid in batch}
            for rows in self._answers("Listing subclasses", [Slice(("item", "value"), pattern, batch)]):
                for other, qid in rows:
                    found.get(qid, []).append(other)
            noted.put(found.items())
            known |= found
        return known

    def _answers(self, activity: str, slices: list[Slice]) -> Iterator[list[Row]]:
        with step(activity, len(slices)) as advance:
            for each in slices:
                yield from answers(self._service, self.notebook, each)
                advance(1)

    def _entities(self, activity: str, qids: Sequence[str], props: str) -> Iterator[list[tuple[str, Json]]]:
        with step(activity, len(qids)) as advance:
            for batch in in_batches(qids, self._batch_size):
                yield list(get_entities(self._client, batch, props))
                advance(len(batch))


def _labels(json: Json) -> list[str]:
    try:
        return labels_of(msgspec.convert(json, Labelled))
    except msgspec.ValidationError:
        return []
