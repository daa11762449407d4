"""The fake services. Every test here gets both, so that none can reach a real one."""

import pytest

from tests.ingester.fake_mixnmatch import FakeMixnmatch
from tests.ingester.fake_wikibase import FakeWikibase, bot_environment
from tests.ingester.loopback import served


@pytest.fixture(autouse=True)
def wiki(home, monkeypatch):
    fake = FakeWikibase()
    with served(fake) as url:
        settings = bot_environment(url) | {
            "CATALINK_WIKIDATA_SPARQL_URL": f"{url}/sparql",
            "CATALINK_HTTP_FIRST_WAIT": "0",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture(autouse=True)
def mixnmatch(home, monkeypatch):
    fake = FakeMixnmatch()
    with served(fake) as url:
        monkeypatch.setenv("CATALINK_MIXNMATCH_URL", url)
        yield fake
