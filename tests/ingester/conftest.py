"""The fake services. Every test here gets both, so that none can reach a real one."""

import pytest

from tests.ingester.fake_mixnmatch import FakeMixnmatch
from tests.ingester.fake_wikibase import PASSWORD, USER, FakeWikibase
from tests.ingester.loopback import served


@pytest.fixture(autouse=True)
def wiki(home, monkeypatch):
    fake = FakeWikibase()
    with served(fake) as url:
        settings = {
            "WIKIDATA_API_URL": f"{url}/w/api.php",
            "WIKIDATA_SPARQL_URL": f"{url}/sparql",
            "WIKIDATA_REQUESTS_PER_MINUTE": "1000000",
            "CONTACT": "operator@example.org",
            "HTTP_FIRST_WAIT": "0",
            "BOT_USER": USER,
            "BOT_PASSWORD": PASSWORD,
            "BOT_EDITS_PER_MINUTE": "1e9",
        }
        for name, value in settings.items():
            monkeypatch.setenv(f"CATALINK_{name}", value)
        yield fake


@pytest.fixture(autouse=True)
def mixnmatch(home, monkeypatch):
    fake = FakeMixnmatch()
    with served(fake) as url:
        monkeypatch.setenv("CATALINK_MIXNMATCH_URL", url)
        yield fake
