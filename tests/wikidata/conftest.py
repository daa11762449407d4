import pytest

from tests.wikidata.servers import serve_wikidata
from tests.wikidata.world import WORLD


@pytest.fixture(scope="package")
def server():
    with serve_wikidata() as wikidata:
        yield wikidata


@pytest.fixture
def wikidata(server, monkeypatch):
    """The stand-in, serving `WORLD` with no faults, and named in the settings."""
    server.load(WORLD)
    server.requests.clear()
    server.fault, server.most_rows = lambda request: None, None
    server.use(monkeypatch)
    return server
