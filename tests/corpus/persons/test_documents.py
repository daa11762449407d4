import gzip

import pytest

from corpus.persons.documents import Selectors, parse_documents, read_documents, year_in
from runtime.errors import CatalinkError

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>Edited by Ann Young</teiHeader><text><group>
<text xml:id="a"><body><head><date when="1320-05-02">2 May</date></head>
  <ab>Grant to <name type="person" key="p1"> Ber<ex>nat</ex><!-- sic -->
     de Lormont<orig>Laureo</orig></name>,<note>Over an erasure.</note> who is dead.</ab></body></text>
<text xml:id="b"><body><p>To Oli<lb break="no"/>ver<lb/>and others</p></body></text></group></text></TEI>"""
PAGE = """<!DOCTYPE html><html><head><title>1001 (1380 V 19)</title></head><body><nav>Start</nav>
<div class="text"><i>Zeuge</i><a class="anno-person" data-ref="p2">Jörg der Lueger</a> siegelt.</div><p>Rest</p>"""


def test_each_tei_text_is_a_document_without_the_editors_matter():
    first, second = parse_documents("roll.xml", TEI.encode(), Selectors())
    assert (first.name, first.year, second.name, second.year) == ("roll.xml#a", 1320, "roll.xml#b", None)
    assert first.text == "2 May\u2029Grant to Bernat de Lormont, who is dead.\u2029"
    assert [(first.text[start:end], who) for start, end, who in first.marks] == [("Bernat de Lormont", "p1")]
    assert second.text.strip() == "To Oliver and others"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_is_cut_to_the_chosen_elements(encoding):
    (page,) = parse_documents("1.HTM", PAGE.encode(encoding), Selectors(within=".text", skip="i"))
    assert (page.text.strip(), page.year, page.marks) == ("Jörg der Lueger siegelt.", 1380, [(0, 15, "p2")])


def test_paragraphs_keep_their_place_in_the_file_and_the_last_year():
    text = "1233. First.\r\n\r\nSecond\r\nline.\r\n \r\n1240. Third."
    documents = parse_documents("roll.txt", text.encode(), Selectors())
    assert [each.year for each in documents] == [1233, 1233, 1240]
    assert all(text[each.offset :].startswith(each.text) for each in documents)


@pytest.mark.parametrize(
    ("heading", "year"), [("1903a (1411 XII 23)", 1411), ("1574-1575", 1574), ("1001, 1380", None)]
)
def test_year_of_a_heading(heading, year):
    assert year_in(heading) == year


@pytest.mark.parametrize(
    ("opening", "year"),
    [
        ("He paid 1200 marks.", 1233),
        ("No. 1456. Grant", 1233),
        ("£1100 to the king", 1233),
        ("Nr. 1456, 1240 Mai 2", 1240),
        ("In 1240 the king", 1240),
        ("x" * 35 + " 12345", 1233),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_sum_or_a_number_is_no_year(opening, year, end):
    assert parse_documents("roll.txt", f"1233. First.{end}{end}{opening}".encode(), Selectors())[1].year == year


def test_a_stated_year_may_be_before_1000():
    charter = b'<text><body><head><date when="0987-07"/></head>Hugh</body></text>'
    assert parse_documents("a.xml", charter, Selectors())[0].year == 987


def test_a_folder_is_searched_a_file_is_read_once_and_the_rest_is_counted(tmp_path, capsys):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"Roger"))
    (tmp_path / "b.txt").mkdir()
    for name in ("scan.jpg", "._a.txt"):
        (tmp_path / name).write_bytes(b"\0")
    assert [each.text for each in read_documents([tmp_path, tmp_path / "b.txt/../a.txt.gz"])] == ["Roger"]
    assert "left out: 1, such as" in capsys.readouterr().err


def test_many_files_together_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.persons.documents.LARGEST_CORPUS", 12)
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("Roger")
    with pytest.raises(CatalinkError, match=r"c\.txt is past that"):
        read_documents([tmp_path])


def test_an_external_entity_is_not_read(tmp_path):
    (tmp_path / "other").write_text("Roger")
    xml = f'<!DOCTYPE text [<!ENTITY e SYSTEM "{tmp_path / "other"}">]><text>&e;</text>'
    with pytest.raises(CatalinkError, match="broken XML"):
        parse_documents("a.xml", xml.encode(), Selectors())


def test_the_charters_of_a_cartulary_are_documents_with_their_own_years():
    charters = (f'<div xml:id="c{year}"><head><date when="{year}"/></head>Roger</div>' for year in (1210, 1340))
    edition = f"<text><body><div n='1'>{''.join(charters)}</div></body></text>".encode()
    found = [(each.name, each.year, each.text.strip()) for each in parse_documents("a.xml", edition, Selectors())]
    assert found == [("a.xml#c1210", 1210, "Roger"), ("a.xml#c1340", 1340, "Roger")]
    assert parse_documents("a.xml", edition, Selectors(skip="div[n]")) == []
