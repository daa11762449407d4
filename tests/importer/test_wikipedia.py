import errno
import json
import random
import re
import signal
import subprocess
import sys
from collections import Counter
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.wikipedia import sample, spill, sql_dumps, titles, xml_pages
from importer.wikipedia.importing import import_wikipedia
from records.sorted_keys import find
from records.text_keys import name_keys
from runtime.errors import CatalinkError
from store import anchors
from store.anchors import ARRAYS, Dictionary
from tests.importer.dump_server import serve_dumps
from tests.importer.wikipedia_samples import (
    dump_xml,
    import_pages,
    page_props_sql,
    table_sql,
    write_dumps,
    write_text,
)

PAGES = {
    "Paris": "[[France]] and [[paris|itself]].[[de:Paris]][[es:París]]",
    "France": "[[Paris]], [[Paris]] and [[Lutetia|the capital]]. [[Nowhere]]",
    "Paris, Texas": "Not the capital of France.",
    "Texas": "{{Box|[[Paris,_Texas#History|Paris]]}} [[Mercury]] [[Loop]]",
    "Rome": "Far from Paris.",
    "Lutetia": "#REDIRECT [[Paname]]",
    "Paname": "#REDIRECT [[Paris#Names]]",
    "Loop": "#REDIRECT [[Pool]]",
    "Pool": "#REDIRECT [[Loop]]",
    "Mercury": "* [[Rome]], far from [[Texas]]\nSee [[France]].{{disambiguation}}",
    "Talk:Paris": "[[Texas|Paris]]",
}
IMPORT = "importer", "import", "wikipedia", "--language", "en"


def entry(dictionary, name):
    """Links to each page, and the pages that link and that hold the name."""
    (row,) = find(dictionary["names"], name_keys(pa.array([name]))[0])
    if row < 0:
        return None
    span = dictionary.span("candidates", row)
    pages = dictionary.texts("titles", dictionary["candidates"][span]).to_pylist()
    links = dict(zip(pages, dictionary["candidate_links"][span].tolist(), strict=True))
    return links, dictionary["linking_pages"][row], dictionary["holding_pages"][row]


def column(store, name):
    dictionary = Dictionary(store, "en")
    return {dictionary.text("titles", row): value for row, value in enumerate(dictionary[name].tolist()) if value}


def contents(store):
    """Without what lies in the order of the dump's blocks."""
    dictionary = Dictionary(store, "en")
    return {name: dictionary[name].tolist() for name in ARRAYS if name not in ("words", "word_starts")}


def given_as(*paths):
    return [part for path in paths for part in ("--dump", path)]


def test_anchors_are_counted_through_redirects(store, tmp_path, monkeypatch):
    monkeypatch.setattr(titles, "_FEWEST_PAGES_IN_WHOLE_DUMP", 0)
    facts, dictionary = import_pages(store, tmp_path, PAGES), Dictionary(store, "en")
    assert entry(dictionary, "Paris") == ({"Paris": 2, "Paris, Texas": 1}, 2, 3)
    assert entry(dictionary, "the capital") == ({"Paris": 1}, 1, 2)
    assert entry(dictionary, "Lutetia") == ({"Paris": 0}, 0, 0)
    assert entry(dictionary, "Mercury") == ({"Rome": 0}, 1, 1)
    assert [entry(dictionary, name) for name in ("Nowhere", "Loop", "itself", "Talk:Paris")] == [None] * 4
    assert column(store, "incoming") == {"Paris": 3, "France": 1, "Paris, Texas": 1}
    assert (facts["articles"], facts["redirects"], facts["skipped"]) == (5, 4, {"redirect in a loop": 2})


def test_in_a_part_of_a_dump_links_lead_to_pages_outside_it(store, tmp_path):
    import_pages(store, tmp_path, {"A": "[[Oslo|b]] [[Bern]] [[C (disambiguation)|C]]"})
    assert column(store, "incoming") == {"Oslo": 1, "Bern": 1}


def test_a_dump_of_a_few_pages_is_always_a_part(store, tmp_path):
    import_pages(store, tmp_path, {"A": "[[B]] [[Oslo]]", "B": "[[A]]"})
    assert column(store, "incoming") == {"A": 1, "B": 1, "Oslo": 1}


@pytest.mark.parametrize(
    ("language", "text", "kind"),
    [
        ("en", "Ann Lee is an American politician who lives in a city.", "PER"),
        ("en", "Ann Lee is the capital and largest city of France.", "LOC"),
        ("en", "Ann Lee was a software company, founded by a writer.", "ORG"),
        ("en", "Ann Lee is a film about a city.", None),
        ("en", "Ann Lee is a city guide.", None),
        ("en", "An astronomer is a scientist in the field of astronomy.", None),
        ("en", "{{Infobox film}}Ann Lee is a city.", None),
        ("es", "Ann Lee fue una escritora chilena.", "PER"),
        ("zh", "安李是中华人民共和国的首都，位于华北。", "LOC"),
    ],
)
def test_without_an_infobox_the_first_sentence_gives_the_type(store, tmp_path, language, text, kind):
    import_pages(store, tmp_path, {"Ann Lee": text}, language=language)
    assert anchors.TYPES[Dictionary(store, language)["types"][0]] == kind


def test_an_extract_under_another_editions_header_is_told_by_its_text(store, tmp_path):
    dump = write_text(tmp_path / "a.xml", dump_xml({"Lima": "Es la capital del Perú, y una ciudad."}, "en"))
    assert import_wikipedia(store, "es", [dump])["articles"] == 1
    for language in ("zh", "de"):
        with pytest.raises(CatalinkError, match=f"a dump of enwiki, and --language is {language}"):
            import_wikipedia(store, language, [dump])


def test_counts_agree_with_plain_counting_however_the_work_is_cut(store, tmp_path, monkeypatch):
    rng, words = random.Random(0), ["Aa", "Bb", "cc", "Dd"]
    pages, links, linking, holding = {}, Counter(), Counter(), Counter()
    for number in range(40):
        parts = [(" ".join(rng.choices(words, k=rng.randint(1, 3))), rng.randrange(80)) for _ in range(8)]
        pages[f"P{number}"] = " ".join(f"[[P{to}|{name}]]" if to < 40 else name for name, to in parts)
        own = [(name, f"P{to}") for name, to in parts if to < 40 and to != number]
        links.update(own)
        linking.update({name for name, _ in own})
        plain = " ".join(name for name, _ in parts).split()
        holding.update({" ".join(plain[start : start + size]) for start in range(len(plain)) for size in (1, 2, 3)})
    import_pages(store, tmp_path, pages)
    at_once, dictionary = contents(store), Dictionary(store, "en")
    for name, count in linking.items():
        targets = {title: count for (each, title), count in links.items() if each == name}
        assert entry(dictionary, name) == (targets, count, holding[name])
    monkeypatch.setattr(spill, "MOST_BYTES", 1500)
    monkeypatch.setattr(xml_pages, "BLOCK_SIZE", 2000)
    import_pages(store, tmp_path, pages)
    assert contents(store) == at_once


def test_the_sample_is_the_pages_with_the_lowest_hashes(store, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_BYTES", 500)
    monkeypatch.setattr(xml_pages, "BLOCK_SIZE", 2000)
    import_pages(store, tmp_path, {f"P{number}": "x" * 98 for number in range(40)})
    assert Dictionary(store, "en")["sample_pages"].tolist() == [0, 1, 2, 3, 4]


LAYOUTS = {
    "a.xml.gz": lambda xml: xml,
    "a.xml.bz2": lambda xml: xml,
    "windows.xml": lambda xml: '\ufeff<?xml version="1.0"?>\r\n' + xml.replace("\n", "\r\n"),
    "version-0.3.xml": lambda xml: re.sub(r"<ns>\d+</ns>|<redirect [^>]*>", "", xml),
    "version-0.5.xml": lambda xml: re.sub(r"<redirect [^>]*>", "<redirect />", xml),
    "no-root.xml": lambda xml: xml[xml.index("<page>") : xml.index("</mediawiki>")],
    "history.xml": lambda xml: xml.replace("<revision>", "<revision><text>[[Rome]]</text></revision><revision>"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_dictionary(store, tmp_path, name):
    import_pages(store, tmp_path, PAGES)
    expected = contents(store)
    import_wikipedia(store, "en", [write_text(tmp_path / name, LAYOUTS[name](dump_xml(PAGES)))])
    assert contents(store) == expected


@pytest.mark.parametrize("order", [1, -1])
def test_of_a_page_in_two_files_the_newer_counts(store, tmp_path, order):
    old = write_text(tmp_path / "old.xml", dump_xml({"A": "[[B]] [[B]]", "B": "b", "C": "c"}))
    new = write_text(tmp_path / "new.xml", dump_xml({"A": "[[C]]"}, first_id=9))
    assert import_wikipedia(store, "en", [old, new][::order])["skipped"] == {"older copy of a page": 1}
    assert column(store, "incoming") == {"C": 1}


def item(qid, **titles):
    sitelinks = {site: {"site": site, "title": title} for site, title in titles.items()}
    return json.dumps({"type": "item", "id": qid, "sitelinks": sitelinks or []})


def test_qids_and_languages_come_from_tables_and_sitelinks(store, tmp_path):
    items = [
        item("Q1", enwiki="Paris"),
        item("Q830149", enwiki="Paris, Texas", dewiki="P", commonswiki="P", enwikivoyage="P"),
        item("Q2", enwiki="Lutetia"),
        item("Q3", enwiki="Texas"),
        item("Q4", enwiki="Texas"),
        item("Q5"),
    ]
    rows = [(1, "wikibase_item", "Q90", None), (5, "disambiguation", "", None), (99, "wikibase_item", "Q9", None)]
    dumps = {
        "pages.xml": dump_xml(PAGES),
        "props.sql": table_sql("page_props", rows),
        "links.sql.gz": table_sql("langlinks", [(2, code, "F") for code in ("de", "es", "zh-yue")]),
        "items.json": "[\n" + ",\n".join(items) + "\n]\n",
    }
    import_wikipedia(store, "en", [write_text(tmp_path / name, text) for name, text in dumps.items()])
    assert column(store, "qids") == {"Paris": 90, "Paris, Texas": 830149}
    assert column(store, "languages") == {"Paris": 2, "France": 3, "Paris, Texas": 1}
    assert "Rome" not in column(store, "traits")


def test_the_items_in_the_store_give_qids(store, tmp_path, run):
    dump = write_text(tmp_path / "pages.xml", dump_xml({"Björk": "A singer.", "Who?": "A band."}))
    run(*IMPORT, "--dump", dump)
    urls = {"Q42": "https://en.wikipedia.org/wiki/Bj%C3%B6rk", "Q43": "https://en.wikipedia.org/wiki/Who%3F"}
    lines = [json.dumps({"qid": qid, "name": ["B"], "url": [url]}) for qid, url in urls.items()]
    run("importer", "wikidata", "discogs", "musician", "--dump", write_text(tmp_path / "i.jsonl", "\n".join(lines)))
    run(*IMPORT, "--dump", dump)
    assert column(store, "qids") == {"Björk": 42, "Who?": 43}


tricky = st.lists(st.sampled_from(["(7,'wikibase_item','Q7',NULL)", "(8,'de','", "'", "\\", "(9,", "),", "\n", "é"]))


@given(st.lists(st.tuples(st.integers(1, 10**9), st.booleans(), tricky.map("".join))))
def test_no_string_in_a_table_passes_for_a_row(rows):
    props = [
        (page, "wikibase_item", f"Q{page % 999}", None) if real else (page, "x", text, 1.5) for page, real, text in rows
    ]
    found = sql_dumps._properties(table_sql("page_props", props).encode())[0]
    assert found.tolist() == [[page, page % 999] for page, real, _ in rows if real]
    pages, counts = sql_dumps._languages(
        table_sql("langlinks", [(page, "de", text) for page, _, text in rows]).encode()
    )
    assert np.repeat(pages, counts).tolist() == sorted(page for page, _, _ in rows)


def test_the_command_skips_unchanged_dumps_and_status_shows_them(store, tmp_path, run):
    dumps = given_as(*write_dumps(tmp_path, PAGES, {"Paris": "Q90"}))
    assert "wikipedia en: 5 articles, 4 redirects, 6 links" in run(*IMPORT, *dumps).stdout
    assert run(*IMPORT, *dumps).stdout == "wikipedia en is up to date\n"
    assert "1 QIDs" in run(*IMPORT, *dumps, "--force").stdout
    assert "wikipedia en: 5 articles" in run("importer", "status").stdout
    assert json.loads(run("importer", "status", "--json").stdout)["wikipedia"]["en"]["with_qid"] == 1
    path = anchors.dictionary_path(store, "en")
    path.write_bytes(path.read_bytes()[:-30])
    assert "is damaged" in run("importer", "status").stdout
    assert "5 articles" in run(*IMPORT, *dumps).stdout
    assert "--language" in run(*IMPORT[:3], code=2).stderr
    assert "only for wikipedia" in run("importer", "import", "imdb", *IMPORT[3:], code=2).stderr


XML, PROPS = dump_xml({"Oslo": "A city.", "Bern": "A city."}), page_props_sql(["Oslo"], {"Oslo": "Q585"})
BAD_DUMPS = {
    "in a page": ([XML[:-40]], "cut off"),
    "after a page": ([XML[: XML.index("</page>") + 7]], "cut off"),
    "in a table": ([XML, PROPS[: PROPS.index("-- Dump completed")]], "cut off"),
    "in the items": ([XML, "[\n" + item("Q1", enwiki="Oslo") + ",\n"], "cut off"),
    "broken": ([XML.replace("A city", "A & B")], "XML is broken"),
    "deep": ([XML.replace("A city", "<a>" * 300 + "</a>" * 300)], "XML is broken"),
    "entities": (['<!DOCTYPE mediawiki [<!ENTITY a "aa">]>' + XML], "DOCTYPE"),
    "endless page": ([XML[:-40] + " " * (9 << 20)], "over the limit of 8 MB"),
    "endless line": ([XML, "INSERT INTO `page_props` VALUES " + " " * (37 << 20)], "over the limit of 32 MB"),
    "no article": ([dump_xml({"A": "#REDIRECT [[B]]"})], "no article"),
    "no page": ([dump_xml({})], "no article"),
    "stubs": ([re.sub(r"<text.*?</text>", '<text bytes="7" id="1" />', XML)], "no text: 2"),
    "only a table": ([PROPS], "also give pages-articles"),
    "another edition": ([XML, PROPS.replace("enwiki", "eswiki")], "a table of eswiki"),
    "pages of another edition": ([XML.replace("enwiki", "eswiki")], "a dump of eswiki"),
    "something else": (["<html></html>"], "not Wikipedia's pages"),
    "empty": ([""], "empty"),
}


@pytest.mark.parametrize("case", BAD_DUMPS)
def test_a_bad_dump_is_refused_and_the_old_dictionary_stays(store, tmp_path, run, case):
    import_pages(store, tmp_path, PAGES)
    before, (texts, cause) = Dictionary(store, "en"), BAD_DUMPS[case]
    dumps = [write_text(tmp_path / f"{number}.dump", text) for number, text in enumerate(texts)]
    assert cause in run(*IMPORT, *given_as(*dumps), code=1).stderr
    assert before.is_current() and [path.name for path in before.path.parent.iterdir()] == ["en.anchors"]


@pytest.mark.parametrize("suffix", ["gz", "bz2"])
def test_a_cut_off_compressed_dump(store, tmp_path, suffix):
    path = write_text(tmp_path / f"a.{suffix}", XML)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(CatalinkError, match="cannot read"):
        import_wikipedia(store, "en", [path])


def test_a_full_disk_a_kill_or_a_second_import_leaves_the_old_dictionary(store, tmp_path, monkeypatch, run):
    import_pages(store, tmp_path, PAGES)
    before, dump = Dictionary(store, "en"), write_text(tmp_path / "new.xml", XML)

    def fill_up(path):
        assert "another command" in run(*IMPORT, "--dump", dump, code=1).stderr
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(CatalinkError, match="No space left"):
        patch.setattr(anchors, "flush_to_disk", fill_up)
        import_wikipedia(store, "en", [dump])
    dying = "import os, store.anchors as a, catalink.cli as c; a.flush_to_disk = lambda _: os.kill(os.getpid(), 9)"
    dying += "; c.main()"
    assert subprocess.run([sys.executable, "-c", dying, *IMPORT, "--dump", dump]).returncode == -signal.SIGKILL
    assert before.is_current()
    assert import_wikipedia(store, "en", [dump])["articles"] == 2
    assert [path.name for path in before.path.parent.iterdir()] == ["en.anchors"]


def test_the_newest_complete_dump_is_downloaded_once(store, tmp_path, monkeypatch, run):
    def publish(day, pages, status="done"):
        texts = {
            "pages-articles.xml.bz2": dump_xml(pages),
            "page_props.sql.gz": page_props_sql(pages, {"Paris": "Q90"}),
            "langlinks.sql.gz": table_sql("langlinks", []),
        }
        files = {f"enwiki-{day}-{name}": write_text(tmp_path / name, text).read_bytes() for name, text in texts.items()}
        jobs = {name: {"status": status, "files": {name: {"sha1": day}}} for name in files}
        files["dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()
        site.files |= {f"/enwiki/{day}/{name}": (body, datetime(2026, 1, 1)) for name, body in files.items()}

    def list_days(*days):
        site.files["/enwiki/"] = "".join(f'<a href="{day}/">' for day in days).encode(), datetime(2026, 1, 1)

    with serve_dumps() as site:
        site.use(monkeypatch)
        monkeypatch.setenv("CATALINK_WIKIPEDIA_DUMPS_URL", site.url)
        assert "the code of a Wikipedia" in run(*IMPORT, code=1).stderr
        publish("20260101", {"Rome": "Old."})
        publish("20260201", PAGES)
        publish("20260301", {"Oslo": "Not ready."}, "in-progress")
        list_days("20260101", "20260201", "20260301", "20260401", "latest")
        site.fault = lambda request: "corrupt" if request.is_download and "props" in request.path else None
        assert "page_props" in run(*IMPORT, code=1).stderr
        site.fault = lambda request: None
        assert "5 articles" in run(*IMPORT).stdout and column(store, "qids") == {"Paris": 90}
        assert "up to date" in run(*IMPORT).stdout and len(site.downloads) == 4
        list_days("20260101")
        assert "is newer" in run(*IMPORT, code=1).stderr
