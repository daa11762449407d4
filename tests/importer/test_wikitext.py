import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.wikipedia.page_facts import facts_of
from importer.wikipedia.site import Site, Target
from importer.wikipedia.spans import Block
from importer.wikipedia.wikitext import parse
from store.anchors import TYPES

MARKS = "[[ ]] [ ] {{ }} { } | : # '' <!-- --> <ref> </ref> <br> < > & &eacute; ; -{ }- File: de: a é 柏 _ %ff"
soup = st.lists(st.sampled_from([*MARKS.split(), " ", "\n", "[[a|b]]"]), max_size=30).map("".join)


def read(texts, language="en", **site):
    """Each page's prose, and its links to articles."""
    parsed = parse(pa.array(texts, pa.string()), Site(language, **site))
    for table in (parsed.prose, parsed.links, parsed.templates):
        table.validate(full=True)
    found = [(text, []) for text in parsed.prose.to_pylist()]
    for link in parsed.links.to_pylist():
        text, links = found[link["page"]]
        assert link["start"] < 0 or text.encode()[link["start"] : link["stop"]].decode() == link["label"]
        if link["kind"] == Target.ARTICLE:
            links.append((link["label"], link["title"]))
    return [(text.strip(), links) for text, links in found]


@pytest.mark.parametrize(
    ("text", "prose", "links"),
    [
        ("[[paris]] [[ new_York  City#x |NYC]]", "paris NYC", [("paris", "Paris"), ("NYC", "New York City")]),
        ("[[bus]]es, [[A]]'s [[a]]<nowiki/>b", "buses, A's a b", [("buses", "Bus"), ("A", "A"), ("a", "A")]),
        ("[[élan|''é'']] [[A%26B|x]] [[A&amp;B]]", "é x A&B", [("é", "Élan"), ("x", "A&B"), ("A&B", "A&B")]),
        (
            "[[:Paris]] [[:en:Rome|R]] [[CSI: NY]]",
            "Paris R CSI: NY",
            [("Paris", "Paris"), ("R", "Rome"), ("CSI: NY",) * 2],
        ),
        ("[[#Life|a]] [[wikt:b|b]] [[:de:C|c]] [[User_talk:D|d]] [[:Category:E|e]]", "a b c d e", []),
        ("a[[de:Berlin]][[ category : X|y]][[zh-min-nan:B]]", "a", []),
        ("a [[Image:x.png|thumb|In [[Rome]] [http://x y]]] b", "a  b", [("Rome", "Rome")]),
        ("{{Box|a={{b|[[Rome]]}}|{{{1}}}}}a\n{|\n|[[Oslo]]\n|}", "a", [("Rome", "Rome"), ("Oslo", "Oslo")]),
        ("a<!-- [[X]] <ref> -->b<REF name=x>[[Y]]</ref>c<ref name=x />d<nowiki>[[Z]]</nowiki>", "abcd", []),
        ("<math>{{</math>a<br/>b 1 < 2 > 0 <small>c</small>&nbsp;&#x41;&bogus;", "a b 1 < 2 > 0 c\xa0A&bogus;", []),
        ("== A ==\n'''b''' [https://x.org c] [sic]", "A \nb  [sic]", []),
        ("}} ]] [[A]] {{ [[ <ref> [[B]] <!-- [[C]]", "}} ]] A {{ [[  B", [("A", "A"), ("B", "B")]),
        ("[[[A]]] [[{{x}}]] [[a\nb]] [[" + "x" * 300 + "]]", "[A]", [("A", "A")]),
    ],
)
def test_prose_and_links(text, prose, links):
    assert read([text]) == [(prose, links)]


def test_each_edition_has_its_own_trails_namespaces_and_case():
    assert read(["[[espa]]ñol"], "es")[0][1] == [("español", "Espa")]
    assert read(["[[espa]]ñol"], "en")[0][1] == [("espa", "Espa")]
    assert read(["[[Fil:a|b]][[Mall:c|d]] [[e]]"], "sv", namespaces={"Fil": "6", "Mall": "10"}, capitalises=False) == [
        ("d e", [("e", "e")])
    ]


def test_chinese_conversion_markup():
    text = "-{H|zh-cn:甲;zh-tw:乙}-[[柏林|-{zh-hans:柏林;zh-hant:栢林}-]]ab-{于}--{A|zh-cn:丙; zh-tw:丁}-"
    assert read([text], "zh") == [("柏林ab于丙", [("柏林", "柏林")])]


@given(st.lists(soup, max_size=4))
def test_broken_markup_gives_sound_text_and_never_reaches_another_page(texts):
    assert read(texts) == [read([text])[0] for text in texts]


@given(st.text("[]a", max_size=40))
def test_brackets_pair_as_on_a_stack(text):
    stack, pairs = [], []
    for place, character in enumerate(text):
        if character == "[":
            stack.append(place)
        elif character == "]" and stack:
            pairs.append([stack.pop(), place + 1])
    assert np.column_stack(Block.of(pa.array([text + "\n"])).pairs(b"[", b"]")).tolist() == sorted(pairs)


@pytest.mark.parametrize(
    ("opening", "closing"), [("{{a|", "}}"), ("[[File:a|", "]]"), ("<ref>", "</ref>"), ("-{", "}-")]
)
def test_nesting_has_no_limit(opening, closing):
    assert read([f"{opening * 20_000}{closing * 20_000}[[A]]"])[0][1] == [("A", "A")]


@pytest.mark.parametrize(
    ("text", "kind", "disambiguates"),
    [
        ("{{Infobox_football biography\n|a=b}}{{Infobox company}}", "PER", False),
        ("{{Infobox musical artist}}[[Category:Musical groups from Oslo]]", "ORG", False),
        ("{{Infobox thing}}[[Category:Living people|A]]", "PER", False),
        ("{{Ficha de país}}", "LOC", False),
        ("{{Disambiguation needed}}{{italic disambiguation}}", None, False),
        ("{{ Place name disambiguation }}", None, True),
        ("{{消歧義}}", None, True),
    ],
)
def test_what_templates_and_categories_show(text, kind, disambiguates):
    facts = facts_of(pa.array(["A"]), parse(pa.array([text]), Site("en")))
    assert (TYPES[facts["type"][0]], facts["disambiguates"][0]) == (kind, disambiguates)
