import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records import identifiers, urls

MBID = "b10bbbfc-cf9e-42e0-be17-e2c3e1d2600d"

SPELLINGS = {
    "P2002:foo_bar": [
        "https://twitter.com/Foo_Bar",
        "http://www.twitter.com/#!/foo_bar/",
        "https://x.com/@FOO_BAR?lang=en",
        "mobile.twitter.com/foo%5Fbar",
    ],
    "P213:000000012170748X": [
        "https://isni.org/isni/000000012170748X",
        "http://www.isni.org/0000%200001%202170%20748x",
        "https://tools.wmflabs.org/wikidata-externalid-url/?p=213&url_prefix=http://isni.org/&id=0000 0001 2170 748X",
    ],
    "P214:8248494": ["https://viaf.org/viaf/8248494", "http://www.viaf.org/viaf/8248494/#Someone"],
    "P1953:82730": ["https://www.discogs.com/artist/82730", "https://www.discogs.com/de/artist/82730-The-Name"],
    "P1954:113": ["https://www.discogs.com/master/113", "https://www.discogs.com/Some-Title/master/113"],
    f"P434:{MBID}": [
        f"https://musicbrainz.org/artist/{MBID.upper()}",
        f"https://beta.musicbrainz.org/artist/{MBID}/works",
    ],
    "P345:nm12345678": [
        "https://m.imdb.com/name/nm12345678/?ref_=x",
        "https://wikidata-externalid-url.toolforge.org/?p=345&url_prefix=https://www.imdb.com/&id=nm12345678",
    ],
}


def each(function, *texts):
    return function(pa.array(texts, pa.string())).to_pylist()


@pytest.mark.parametrize("identifier", SPELLINGS)
def test_spellings_of_a_url_are_one_identifier(identifier):
    assert set(each(identifiers.from_urls, *SPELLINGS[identifier])) == {identifier}


@pytest.mark.parametrize(
    "url",
    [
        "https://twitter.com/far_too_long_for_a_handle",
        "https://twitter.com/search?q=x",
        "https://twitter.com/someone/status/1",
        "https://twitter.com/a%20b",
        "https://nottwitter.com/someone",
        "https://isni.org/isni/12345",
        "https://www.discogs.com/artist/Some+Name",
        "https://www.discogs.com/artist/50+Cent",
        "https://www.discogs.com/artist/0",
        "https://musicbrainz.org/artist/not-a-uuid",
        "https://www.facebook.com/profile.php",
        "",
    ],
)
def test_a_url_that_breaks_the_format_is_no_identifier(url):
    assert each(identifiers.from_urls, url) == [None]


def test_stated_identifiers_get_the_same_spelling():
    stated = "P213:0000 0001 2170 748X", "P2002:Foo_Bar", "P213:12", "P9999:As Is"
    assert each(identifiers.cleaned, *stated) == ["P213:000000012170748X", "P2002:foo_bar", None, "P9999:As Is"]


def test_canonical_urls():
    spellings = "http://www.Example.org/caf%C3%A9/", "https://example.org/café?utm_source=x#top", " example.org/café "
    assert set(each(urls.canonical, *spellings)) == {"example.org/café"}
    assert len(set(each(urls.canonical, "https://example.org/?id=1", "https://example.org/?id=2"))) == 2


def test_titles_and_items():
    found = "https://en.m.wikipedia.org/wiki/Who_Am_I%3F_(1998_film)", "http://www.wikidata.org/entity/q42", "x"
    assert each(urls.wikipedia_titles, *found) == ["Who Am I? (1998 film)", None, None]
    assert each(urls.wikidata_items, *found) == [None, "Q42", None]


def test_url_words_leave_out_what_any_url_has():
    assert urls.url_words(pa.array(["https://www.facebook.com/josh-wink?x=1"])).joined().to_pylist() == [
        "josh wink x 1"
    ]


@given(st.lists(st.tuples(st.sampled_from(["", "https://twitter.com/", "http://isni.org/%"]), st.text(max_size=20))))
def test_any_text_gives_a_clean_identifier_or_none(pieces):
    found = each(identifiers.from_urls, *map("".join, pieces))
    assert len(found) == len(pieces)
    assert each(identifiers.cleaned, *found) == found
