"""A stateful fake of Mix'n'match: its CSV and JSON imports, and its download."""

import csv
import json

from tests.ingester.loopback import Reply

REVIEWER, MATCHER = 1234, 4


class FakeMixnmatch:
    def __init__(self):
        self.catalogs, self.requests = {77: {}}, []
        self.refuses = set()

    @property
    def entries(self):
        return self.catalogs[77]

    @property
    def imports(self):
        return [each.parameters for each in self.requests if each.method == "POST"]

    # What people do.

    def upload_csv(self, path):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                match = row.get("q") or row.get("autoq")  # Both count as confirmed.
                fields = {"ext_id": row["id"], "ext_name": row["name"], "ext_desc": row["desc"]}
                self._store(77, {"catalog": 77, **fields, "q": match and int(match[1:]), "user": match and MATCHER})

    def upload_jsonl(self, path):
        assert not self._import(77, map(json.loads, path.read_bytes().splitlines()))

    def confirm(self, tid, q=None, user=REVIEWER):
        self.entries[tid].update(q=self.entries[tid]["q"] if q is None else q, user=user)

    def reject(self, tid):
        self.entries[tid].update(q=None, user=None)

    # The API.

    def answer(self, request):
        self.requests.append(request)
        given = request.parameters
        if (request.method, request.path) == ("POST", "/api/v1/import_catalog"):
            if given["catalog_id"] not in self.catalogs:
                return Reply({"status": "No such catalog"})
            if given["mode"] == "add_replace_delete":
                self.catalogs[given["catalog_id"]].clear()
            return Reply({"status": "OK", "data": {"errors": self._import(given["catalog_id"], given["entries"])}})
        assert (request.path, given["query"], given["format"]) == ("/api.php", "download2", "json")
        start = int(given["offset"])
        page = list(self.catalogs.get(int(given["catalogs"]), {}).values())[start : start + int(given["limit"])]
        return Reply([_downloaded(entry) for entry in page])

    def _import(self, number, entries):
        return [problem for each in entries if (problem := self._store(number, each["entry"]))]

    def _store(self, number, entry):
        name, description = entry["ext_name"], entry["ext_desc"]
        fits = 0 < len(name) <= 128 and len(description) <= 255 and max(name + description) <= "\uffff"
        if entry["catalog"] != number or not fits or entry["ext_id"] in self.refuses:
            return f"{entry['ext_id']}: refused"
        old = self.catalogs[number].get(entry["ext_id"], {})
        is_confirmed = (old.get("q") or 0) > 0 and old["user"] > 0
        kept = {"q": old["q"], "user": old["user"]} if is_confirmed else {}
        self.catalogs[number][entry["ext_id"]] = entry | kept
        return None


def _downloaded(entry):
    return {
        "external_id": entry["ext_id"],
        "name": entry["ext_name"],
        "description": entry["ext_desc"],
        "mnm_user_id": "" if entry["user"] is None else str(entry["user"]),
        "q": "" if entry["q"] is None else f"Q{entry['q']}",
    }
