"""A stateful fake of Wikidata's Action API: sessions, revisions, search, writes and their error codes."""

import copy
import hashlib
import json
import re
import secrets
import threading
import uuid
from collections import defaultdict
from datetime import UTC, datetime

from tests.ingester.loopback import Reply
from tests.wikidata.entities import item as new_item

USER, PASSWORD, TOKEN = "LinkBot@catalink", "pw-5ecret-8d1f", "oauth-5ecret.77aa"
WRITES = ("wbsetclaim", "wbremoveclaims")

_NOW = {"Retry-After": "0"}
_REVISIONS_PER_REPLY = 20


def bot_environment(url):
    """The settings of a bot that edits the fake at `url`, as fast as it can."""
    return {
        "CATALINK_WIKIDATA_API_URL": f"{url}/w/api.php",
        "CATALINK_WIKIDATA_REQUESTS_PER_MINUTE": "1000000",
        "CATALINK_CONTACT": "operator@example.org",
        "CATALINK_BOT_USER": USER,
        "CATALINK_BOT_PASSWORD": PASSWORD,
        "CATALINK_BOT_EDITS_PER_MINUTE": "1e9",
    }


def error(code, *names, info="Refused."):
    return Reply({"error": {"code": code, "info": info, "messages": [{"name": n} for n in names]}}, headers=_NOW)


# Each answers a write that is not carried out.
REFUSALS = {
    "maxlag": error("maxlag"),
    "throttled": error("failed-save", "wikibase-api-failed-save", "actionthrottledtext"),
    "ratelimited": error("ratelimited"),
    "readonly": error("readonly"),
    "editconflict": error("editconflict"),
    "429": Reply(b"Too many requests", 429, _NOW),
    "503": Reply(b"<html>Overloaded</html>", 503),
    "request_lost": None,
    "blocked": error("blocked"),
    "permissiondenied": error("permissiondenied"),
    "protected": error("permissiondenied", "wikibase-api-permissiondenied", "protectedpagetext"),
    "blockedtext": error("failed-save", "wikibase-api-failed-save", "blockedtext", info="blockedtext"),
    "modification-failed": error("modification-failed", info="Malformed input"),
}
# Each answers a write that is carried out.
LOST_REPLIES = {
    "reply_lost": None,
    "reply_cut": Reply(b'{"pageinfo": {"lastre'),
    "gateway_timeout": Reply(b"<html>Timeout</html>", 504),
}


def value_of(statement):
    value = statement["mainsnak"].get("datavalue", {}).get("value")
    return value if value is None or isinstance(value, str) else value.get("id") or value["time"]


class FakeWikibase:
    """`fault(parameters)` is called for each write, and may return a key of `REFUSALS` or `LOST_REPLIES`."""

    def __init__(self):
        self.entities, self.redirects, self.history = {}, {}, defaultdict(list)
        self.requests, self.edits = [], []
        self._ever_held = defaultdict(set)  # the search index
        self.fault = lambda parameters: None
        self.has_message, self.flagged = False, True
        self._sessions, self._revisions, self._lock = {}, {}, threading.RLock()

    @property
    def writes(self):
        return [each for each in self.requests if each["action"] in WRITES]

    def statements(self, qid, property="P345"):
        return self.entities[qid]["claims"].get(property, [])

    def values(self, qid, property="P345"):
        return [value_of(each) for each in self.statements(qid, property)]

    def claims(self):
        return copy.deepcopy({qid: entity["claims"] for qid, entity in self.entities.items()})

    def expire_sessions(self):
        self._sessions.clear()

    def expire_tokens(self):
        for session in self._sessions.values():
            session["csrf"] = secrets.token_hex(8) + "+\\"

    # What people do.

    def create(self, *entities):
        for entity in entities:
            self.entities[entity["id"]] = entity
            self._save(entity["id"], "/* wbeditentity-create-item:0| */")

    def add(self, qid, property, value, comment=None):
        (statement,) = new_item(qid, **{property: value})["claims"][property]
        statement["id"] = f"{qid}${uuid.uuid4()}"
        self.entities[qid]["claims"].setdefault(property, []).append(statement)
        self._save(qid, comment or _comment("wbsetclaim-create:2||1", statement))

    def remove(self, qid, property="P345", comment=None):
        statement = self.entities[qid]["claims"].pop(property)[0]
        self._save(qid, comment or _comment("wbremoveclaims-remove:1|", statement))

    def change(self, qid, property="P345", **fields):
        statement = self.statements(qid, property)[0]
        statement.update(fields)
        self._save(qid, _comment("wbsetclaim-update:2||1", statement))

    def merge(self, source, target):
        for property, statements in self.entities[source]["claims"].items():
            for statement in statements:
                if value_of(statement) not in self.values(target, property):
                    moved = {**statement, "id": f"{target}${uuid.uuid4()}"}
                    self.entities[target]["claims"].setdefault(property, []).append(moved)
        self._save(source, f"/* wbcreateredirect:0||{source}|{target} */")
        self._save(target, f"/* wbmergeitems-from:0||{source} */")
        del self.entities[source]
        self.redirects[source] = target

    def delete(self, qid):
        del self.entities[qid], self.history[qid]

    # The API.

    def answer(self, request):
        with self._lock:
            self.requests.append(request.parameters)
            action = request.parameters["action"]
            if action in (*WRITES, "login") and request.method != "POST":
                return error("mustbeposted")
            if action in WRITES:
                return self._write(request)
            if request.headers.get("Authorization", f"Bearer {TOKEN}") != f"Bearer {TOKEN}":
                return error("mwoauth-invalid-authorization", info=f"Bad {request.headers['Authorization']}")
            return {"login": self._login, "query": self._query, "wbgetentities": self._get}[action](request)

    def _session(self, request):
        if request.headers.get("Authorization") == f"Bearer {TOKEN}":
            return self._sessions.setdefault(TOKEN, {"user": True, "csrf": secrets.token_hex(8) + "+\\"})
        return self._sessions.get(request.headers.get("Cookie", "").removeprefix("session="), {})

    def _login(self, request):
        session, given = self._session(request), request.parameters
        if given["lgtoken"] != session.get("login"):
            return Reply({"login": {"result": "WrongToken"}})
        if (given["lgname"], given["lgpassword"]) != (USER, PASSWORD):
            return Reply({"login": {"result": "Failed", "reason": f"{given['lgpassword']} is incorrect."}})
        session.update(user=True, csrf=secrets.token_hex(8) + "+\\")
        return Reply({"login": {"result": "Success", "lgusername": "LinkBot"}})

    def _query(self, request):
        given, session = request.parameters, self._session(request)
        if given.get("type") == "login":
            name, token = secrets.token_hex(8), secrets.token_hex(8) + "+\\"
            self._sessions[name] = {"login": token}
            return Reply({"query": {"tokens": {"logintoken": token}}}, headers={"Set-Cookie": f"session={name}"})
        if given.get("meta") == "tokens":
            return Reply({"query": {"tokens": {"csrftoken": session.get("csrf", "+\\")}}})
        if given.get("meta") == "userinfo":
            info = {"name": "LinkBot", "rights": ["edit", *["bot"] * self.flagged]}
            info |= {"messages": ""} if self.has_message else {}
            return Reply({"query": {"userinfo": info if session.get("user") else {"id": 0, "anon": ""}}})
        return self._search(given) if given.get("list") == "search" else self._list_revisions(given)

    def _search(self, given):
        property, value = re.fullmatch(r'haswbstatement:"(P\d+)=(.*)"', given["srsearch"]).groups()
        hits = [
            {"ns": 0, "title": qid}
            for qid in self._ever_held[value]
            if qid in self.entities and value in self.values(qid, property)
        ]
        return Reply({"query": {"search": hits}})

    def _list_revisions(self, given):
        if "revids" in given:
            found = [self._revisions[int(each)] for each in given["revids"].split("|")]
            listed = [{"revid": r["revid"], "slots": {"main": {"*": r["content"]}}} for r in found]
            return Reply({"query": {"pages": {"1": {"revisions": listed}}}})
        if not self.history.get(given["titles"]):
            return Reply({"query": {"pages": {"-1": {"title": given["titles"], "missing": ""}}}})
        start = int(given.get("rvcontinue", 0))
        end, newest_first = start + _REVISIONS_PER_REPLY, self.history[given["titles"]][::-1]
        listed = [{"revid": r["revid"], "comment": r["comment"]} for r in newest_first[start:end]]
        more = {"continue": {"rvcontinue": str(end), "continue": "||"}} if newest_first[end:] else {}
        return Reply({"query": {"pages": {"1": {"revisions": listed}}}, **more})

    def _get(self, request):
        ids = request.parameters["ids"].split("|")
        if len(ids) > 50:
            return error("toomanyvalues")
        if not all(re.fullmatch(r"[QP][1-9]\d*", each) and int(each[1:]) < 2**31 for each in ids):
            return error("no-such-entity")
        found = {}
        for qid in ids:
            entity = self.entities.get(self.redirects.get(qid, qid))
            found[qid] = entity or {"id": qid, "missing": ""}
            if entity and entity["id"] != qid:
                found[qid] = {**entity, "redirects": {"from": qid, "to": entity["id"]}}
        return Reply({"entities": found, "success": 1})

    def _write(self, request):
        given = request.parameters
        fault = self.fault(given)
        session = self._session(request)
        if fault in REFUSALS:
            return REFUSALS[fault]
        if not session.get("user") or (given["assert"] == "bot" and not self.flagged):
            return error(f"assert{given['assert']}failed")
        if given["token"] != session["csrf"]:
            return error("badtoken")
        return LOST_REPLIES.get(fault, self.carry_out(given))

    def carry_out(self, given):
        new = json.loads(given["claim"]) if given["action"] == "wbsetclaim" else None
        guid = new["id"] if new else given["claim"]
        qid, _, name = guid.partition("$")
        if not name:
            return error("invalid-guid")
        if qid not in self.entities:
            return error("unresolved-redirect" if qid in self.redirects else "no-such-entity")
        if int(given["baserevid"]) not in (each["revid"] for each in self.history[qid]):
            return error("nosuchrevid")
        claims = self.entities[qid]["claims"]
        old = _find(claims, guid)
        # An edit that patches cleanly onto the newest revision goes through, whatever its base.
        if old not in (
            new,
            _find(json.loads(self._revisions[int(given["baserevid"])]["content"])["claims"], guid),
        ):
            return error("editconflict")
        if not old and not new:
            return error("invalid-guid")
        self._replace(claims, old, new and _as_stored(new))
        kind = "wbremoveclaims-remove:1|" if not new else f"wbsetclaim-{'update' if old else 'create'}:2||1"
        self._save(qid, f"{_comment(kind, new or old)}, {given['summary']}"[:500])
        self.edits.append({**given, "qid": qid})
        result = {"claim": _find(claims, guid)} if new else {"claims": [guid]}
        return Reply({"pageinfo": {"lastrevid": self.entities[qid]["lastrevid"]}, "success": 1, **result})

    def _replace(self, claims, old, new):
        property = (new or old)["mainsnak"]["property"]
        group = claims.setdefault(property, [])
        place = group.index(old) if old else len(group)
        group[place : place + 1] = [new] if new else []
        if not group:
            del claims[property]

    def _save(self, qid, comment):
        revid = len(self._revisions) + 1
        self.entities[qid].update(lastrevid=revid, modified=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
        self._revisions[revid] = {
            "revid": revid,
            "comment": comment,
            "content": json.dumps(self.entities[qid]),
        }
        self.history[qid].append(self._revisions[revid])
        for group in self.entities[qid]["claims"].values():
            for value in (each["mainsnak"].get("datavalue", {}).get("value") for each in group):
                if isinstance(value, str):
                    self._ever_held[value].add(qid)


def _comment(kind, statement):
    return f"/* {kind} */ [[Property:{statement['mainsnak']['property']}]]: {value_of(statement)}"


def _find(claims, guid):
    return next((each for group in claims.values() for each in group if each["id"] == guid), None)


def _as_stored(statement):
    """Wikibase adds hashes and numeric ids to what it is given."""
    for reference in statement.get("references", ()):
        reference.setdefault("hash", hashlib.sha1(json.dumps(reference).encode()).hexdigest())
    value = statement["mainsnak"].get("datavalue", {}).get("value")
    if isinstance(value, dict) and "id" in value:
        value["numeric-id"] = int(value["id"][1:])
    return statement
