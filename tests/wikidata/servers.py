"""A stand-in for Wikidata on loopback: real Oxigraph and a fake of `wbgetentities`, behind a faulty front.

with serve_wikidata([item("Q7", "Ada Vale", P106="Q33999")]) as wikidata:
    wikidata.use(monkeypatch)
    run("importer", "wikidata", "imdb", "actor")
"""

import re
import socket
import subprocess
import sysconfig
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import orjson

from tests.wikidata.entities import triples

_TRACE = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util.concurrent\n"
_NOW = {"Retry-After": "0"}

# Each turns the body of a good reply into a status, headers and a body.
FAULTS = {
    "429": lambda body: (429, _NOW, b"Too many requests"),
    "503": lambda body: (503, {}, b"<html>Overloaded</html>"),
    "403": lambda body: (403, {}, b"Unauthorized User-Agent"),
    "dropped": lambda body: (None, {}, b""),
    "dropped_midway": lambda body: (200, {"Content-Length": str(len(body))}, body[: len(body) // 2]),
    "cut": lambda body: (200, {}, body[: len(body) // 2] + _TRACE),
    "timeout": lambda body: (500, {}, _TRACE),
    "qlever_timeout": lambda body: (429, {}, b'{"exception": "Operation timed out. Last operation: Join"}'),
    "maxlag": lambda body: (200, _NOW, b'{"error": {"code": "maxlag", "info": "Waiting", "lag": 40}}'),
    "page": lambda body: (200, {}, b"<html>Welcome</html>"),
}


@dataclass
class Request:
    service: str  # "sparql" or "api"
    parameters: dict
    agent: str

    @property
    def ids(self):
        return self.parameters["ids"].split("|") if "ids" in self.parameters else []


class FakeWikidata:
    """`fault` is called with each `Request`, and returns a key of `FAULTS` or None.

    A query with more than `most_rows` rows is cut off as by a timeout. Changing `entities` or `redirects`
    directly leaves the query service behind, as lag does; `load` brings it up to date.
    """

    def __init__(self, oxigraph, url):
        self._oxigraph, self.url = oxigraph, url
        self.entities, self.redirects, self.requests = {}, {}, []
        self.fault, self.most_rows = lambda request: None, None

    @property
    def environment(self):
        return {
            "CATALINK_WIKIDATA_API_URL": f"{self.url}/w/api.php",
            "CATALINK_WIKIDATA_SPARQL_URL": f"{self.url}/sparql",
            "CATALINK_WIKIDATA_REQUESTS_PER_MINUTE": "1000000",
            "CATALINK_CONTACT": "operator@example.org",
            "CATALINK_HTTP_FIRST_WAIT": "0",
        }

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def load(self, entities, redirects=None, versions=True):
        """Serve these entities from now on. `redirects` maps merged QIDs to their survivors."""
        self.entities, self.redirects = {each["id"]: each for each in entities}, dict(redirects or {})
        self._oxigraph.post("/update", data={"update": "CLEAR ALL"}).raise_for_status()
        listed = list(self.entities.values())
        for start in range(0, len(listed), 5000):
            body = "\n".join(line for each in listed[start : start + 5000] for line in triples(each, versions))
            headers = {"Content-Type": "application/n-triples"}
            self._oxigraph.post("/store?default", content=body, headers=headers).raise_for_status()

    def answer(self, request):
        self.requests.append(request)
        status, body = self._query(request) if request.service == "sparql" else (200, self._api(request))
        fault = self.fault(request)
        if request.service == "sparql" and self.most_rows and status == 200 and not fault:
            fault = "cut" if len(orjson.loads(body)["results"]["bindings"]) > self.most_rows else None
        return FAULTS[fault](body) if fault else (status, {}, body)

    def _query(self, request):
        headers = {"Accept": "application/sparql-results+json"}
        reply = self._oxigraph.post("/query", data={"query": request.parameters["query"]}, headers=headers)
        return reply.status_code, reply.content

    def _api(self, request):
        if request.parameters.get("action") != "wbgetentities":
            return _refusal("badvalue")
        if len(request.ids) > 50:
            return _refusal("toomanyvalues")
        if not all(re.fullmatch(r"[QP][1-9]\d*", each) for each in request.ids):
            return _refusal("no-such-entity")
        props = request.parameters.get("props", "info|labels|aliases|descriptions|claims|sitelinks")
        keys = {"type", "id", *props.replace("info", "lastrevid").split("|")}
        return orjson.dumps({"entities": {qid: self._entity(qid, keys) for qid in request.ids}, "success": 1})

    def _entity(self, qid, keys):
        target = self.redirects.get(qid, qid)
        if target not in self.entities:
            return {"id": qid, "missing": ""}
        found = {key: value for key, value in self.entities[target].items() if key in keys}
        return found if target == qid else found | {"redirects": {"from": qid, "to": target}}


@contextmanager
def serve_wikidata(entities=(), redirects=None):
    with _oxigraph() as oxigraph, ThreadingHTTPServer(("127.0.0.1", 0), _Front) as front:
        front.wikidata = FakeWikidata(oxigraph, f"http://127.0.0.1:{front.server_port}")
        front.wikidata.load(entities, redirects)
        threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield front.wikidata
        finally:
            front.shutdown()


class _Front(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parameters = dict(parse_qsl(address.query) + parse_qsl(form))
        service = "sparql" if address.path == "/sparql" else "api"
        request = Request(service, parameters, self.headers.get("User-Agent", ""))
        status, headers, body = self.server.wikidata.answer(request)
        if status:
            with suppress(ConnectionError):  # The client may have been killed.
                self.send_response(status)
                for name, value in ({"Content-Length": str(len(body))} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def _oxigraph():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [Path(sysconfig.get_path("scripts")) / "oxigraph", "serve", "--bind", address]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client,
    ):
        try:
            deadline = time.monotonic() + 60
            while not _answers(client):
                assert process.poll() is None and time.monotonic() < deadline, "Oxigraph did not start"
                time.sleep(0.02)
            yield client
        finally:
            process.kill()


def _answers(client):
    with suppress(httpx.TransportError):
        return client.get("/query", params={"query": "ASK {}"}).is_success
    return False


def _refusal(code):
    return orjson.dumps({"error": {"code": code, "info": "Refused."}})
