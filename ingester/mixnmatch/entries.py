"""Uncertain links as Mix'n'match entries."""

import re
from dataclasses import dataclass

from ingester.plan import Plan, PlannedEdit
from records.catalogs import Entity
from records.schema import TYPE
from store.collections import find_records
from store.database import Store
from wikidata.api import Json

# The sizes of the service's columns.
_LONGEST_NAME, _LONGEST_DESCRIPTION, _LONGEST_URL = 128, 255, 255
_HUMAN = "Q5"

_PROPOSAL = re.compile(r"catalink proposes (Q[1-9]\d*), score")
_PLAIN_DATE = re.compile(r"\d{4}(-\d\d){0,2}")
# The service's database cannot hold a character of four bytes.
_FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")

CSV_COLUMNS = ("id", "name", "desc", "url", "type", "born", "died")


@dataclass(frozen=True)
class Proposal:
    entity: Entity
    link: PlannedEdit
    record: Json

    @property
    def pair(self) -> tuple[str, str]:
        return self.link.qid, self.link.value

    def as_csv(self) -> list[str]:
        """It has no match: the CSV's `q` and `autoq` would count as confirmed, and could reach Wikidata."""
        dates = self._dates()
        fields = self._fields(_fitted(self._description(), _LONGEST_DESCRIPTION))
        return [*fields.values(), dates.get("born", ""), dates.get("died", "")]

    def as_json(self, number: int) -> Json:
        """User 0 makes the match preliminary."""
        mark = f"(catalink proposes {self.link.qid}, score {self.link.score:.2f})"
        description = f"{_fitted(self._description(), _LONGEST_DESCRIPTION - len(mark) - 1)} {mark}".strip()
        entry = {"catalog": number, **self._fields(description), "q": int(self.link.qid[1:]), "user": 0}
        return {"entry": entry, **({"person_dates": self._dates()} if self._dates() else {})}

    def _fields(self, description: str) -> dict[str, str]:
        tid = self.link.value
        url = self.entity.collection.page_of(tid)
        return {
            "ext_id": tid,
            "ext_name": _fitted(next(iter(self.record["names"]), ""), _LONGEST_NAME) or tid,
            "ext_desc": description,
            "ext_url": url if len(url) <= _LONGEST_URL else "",
            "type": _HUMAN if self.entity.kind == "person" else next(iter(self.entity.classes), ""),
        }

    def _dates(self) -> dict[str, str]:
        found = {name: self.record[name][0] for name in ("born", "died") if self.record[name]}
        return {
            name: date for name, date in found.items() if self.entity.kind == "person" and _PLAIN_DATE.fullmatch(date)
        }

    def _description(self) -> str:
        record = self.record
        types = [each.partition(":")[2] for each in record["extras"] if each.startswith(f"{TYPE}:")]
        years = " to ".join(record["born"][:1] + record["died"][:1]) if record["born"] else ""
        return "; ".join(filter(None, [*types[:1], years, *record["descriptions"][:1]]))


def proposals_of(store: Store, plan: Plan) -> list[Proposal]:
    found = find_records(store, plan.entity.collection, [edit.value for edit in plan.edits])
    columns = ["id", "names", "born", "died", "descriptions", "extras"]
    records = {record["id"]: record for record in found.select(columns).to_pylist()}
    if missing := len(plan.edits) - len(records):
        plan.left_out["not in the catalog"] += missing
    found_edits = [edit for edit in plan.edits if edit.value in records]
    fitting = [edit for edit in found_edits if not _FOUR_BYTES.search(edit.value)]
    plan.left_out["Mix'n'match cannot store the identifier"] += len(found_edits) - len(fitting)
    return [Proposal(plan.entity, edit, records[edit.value]) for edit in fitting]


def proposed_in(description: str) -> str | None:
    """The item that an entry's description says we proposed."""
    found = _PROPOSAL.findall(description)
    return found[-1] if found else None


def _fitted(text: str, size: int) -> str:
    text = _FOUR_BYTES.sub("\ufffd", _CONTROLS.sub(" ", text)).strip()
    # One place is left for the apostrophe that the CSV puts before a formula.
    return text if len(text) < size else f"{text[: size - 2]}…"
