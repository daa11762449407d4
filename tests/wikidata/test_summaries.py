import threading

import pytest

from wikidata import summaries
from wikidata.summaries import ItemSummary, Summaries

TURTLE = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <http://schema.org/> .
wd:Q90 rdfs:label "Paris"@en, "París"@es, "Parigi"@it ; schema:description "capital of France"@en ;
    wdt:P18 <http://commons.wikimedia.org/wiki/Special:FilePath/Tour%20Eiffel%3F.jpg> .
wd:Q7 rdfs:label "Ada Vale"@mul ; wdt:P18 <http://elsewhere.test/a.jpg> .
"""
IMAGE = "https://commons.wikimedia.org/wiki/Special:FilePath/Tour%20Eiffel%3F.jpg?width=250"
IMAGE_PAGE = "https://commons.wikimedia.org/wiki/File:Tour%20Eiffel%3F.jpg"


@pytest.fixture
def service(wikidata):
    wikidata._oxigraph.post(
        "/store?default", content=TURTLE, headers={"Content-Type": "text/turtle"}
    ).raise_for_status()
    return wikidata


def test_terms_come_in_the_language_or_else_for_all_languages_or_in_english(service):
    asked = Summaries()
    assert asked.of("Q90", "es") == ItemSummary("París", "capital of France", IMAGE, IMAGE_PAGE)
    assert asked.of("Q7", "zh") == ItemSummary("Ada Vale", None, None, None)
    assert asked.of("Q90", "es").label == "París"
    assert asked.of("Q90 } ?", "es") is None
    assert len(service.requests) == 2


def test_a_service_that_refuses_is_left_in_peace(service):
    service.fault, asked = lambda request: "403", Summaries()
    assert (asked.of("Q90", "en"), asked.of("Q7", "en"), len(service.requests)) == (None, None, 1)


def test_nothing_is_asked_without_a_contact(service, monkeypatch):
    monkeypatch.delenv("CATALINK_CONTACT")
    assert (Summaries().of("Q90", "en"), service.requests) == (None, [])


def test_a_slow_answer_is_not_waited_for_and_serves_the_next_call(service, monkeypatch):
    released, asked = threading.Event(), Summaries()
    service.fault = lambda request: released.wait(60) and None
    monkeypatch.setattr(summaries, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(summaries, "_TURN_SECONDS", 60)
    assert asked.of("Q90", "en") is None
    released.set()
    assert (asked.of("Q90", "en").label, len(service.requests)) == ("Paris", 1)
