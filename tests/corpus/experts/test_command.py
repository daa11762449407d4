"""`catalink experts`, and its stored index."""

import json
import os
import subprocess
import sys

import pytest

PAPERS = [
    {"title": "Dependency parsing", "abstract": "A parser trained on treebanks.", "authors": ["José García", "Li Wei"]},
    {"title": "Treebanks for dependency parsing", "abstract": "Grammar and syntax.", "authors": ["Jose Garcia"]},
    {"title": "Protein folding", "abstract": "Proteins fold in yeast cells.", "authors": ["Tavrin Okafor"]},
    {"title": "Yeast genomes", "abstract": "Genes of yeast.", "authors": ["Tavrina Okafor"]},
    {"title": "Preface", "abstract": "Welcome.", "authors": []},
]


@pytest.fixture
def papers(tmp_path):
    path = tmp_path / "papers.jsonl"
    path.write_text("\n".join(map(json.dumps, PAPERS)))
    return path


@pytest.fixture
def ask(run, papers):
    return lambda *options: json.loads(run("experts", papers, "--json", *options).stdout)


@pytest.mark.parametrize("ranking", ["similarity", "tf-irf"])
@pytest.mark.parametrize("topic", ["Dependency Parsing", "We parse Swahili, and release a treebank of its syntax."])
def test_experts_come_with_their_variants_and_papers(ask, topic, ranking):
    first, second = ask("--topic", topic, "--ranking", ranking)["experts"]
    assert set(first["variants"]) == {"José García", "Jose Garcia"}
    assert {paper["id"] for paper in first["papers"]} == {"1", "2"}
    assert second["name"] == "Li Wei"


def test_the_table_shows_papers_and_the_note_counts_the_ignored(run, papers):
    result = run("experts", papers, "--topic", "protein folding")
    assert "Okafor" in result.stdout and "Protein folding" in result.stdout
    assert "4 papers by 3 authors. Ignored documents: no authors: 1." in result.stderr


@pytest.mark.parametrize("name", ["garcia, jose", "García"])
def test_an_author_has_topics(ask, run, papers, name):
    (author,) = ask("--author", name)["authors"]
    topics = [topic["term"] for topic in author["topics"]]
    assert topics[0] == "dependency parsing" and "parsing" not in topics
    assert "dependency parsing" in run("experts", papers, "--author", name).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--topic", "astronomy"], "unknown topic: no paper mentions astronomy"),
        (["--topic", "quantum parsing"], "unknown topic: no paper mentions quantum"),
        (["--topic", "of the"], "unknown topic"),
        (["--topic", ""], "unknown topic"),
        (["--author", "Jane Doe"], "unknown author"),
        (["--author", "Jos\udce9"], "unknown author"),
    ],
)
def test_what_is_unknown_is_named(run, papers, options, message):
    assert message in run("experts", papers, *options, code=1).stderr


def test_a_changed_file_is_indexed_again_even_with_its_size_and_time(ask, papers):
    ask()
    before = papers.stat()
    papers.write_text(papers.read_text().replace("Li Wei", "Lu Wen"))
    os.utime(papers, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask("--author", "Lu Wen")["authors"][0]["name"] == "Lu Wen"


def test_a_damaged_index_is_built_again(ask, home):
    before = ask()
    (index,) = home.glob("cache/experts/*")
    index.write_bytes(index.read_bytes()[:500])
    assert ask() == before


def test_an_index_that_cannot_be_kept_still_answers(ask, home):
    home.mkdir(exist_ok=True)
    (home / "cache").touch()
    assert len(ask()["authors"]) == 3


def test_names_from_a_newly_imported_catalog_are_used(ask, run, tmp_path, home):
    assert len(ask()["authors"]) == 3
    rows = [f"{first}{last},{first} {last}" for first in ("Tavrin", "Tavrina") for last in ("Ash", "Birch", "Cole")]
    (tmp_path / "staff.csv").write_text("\n".join(["id,name", *rows]))
    run("importer", "import", "staff", "--dump", tmp_path / "staff.csv", "--kind", "person")
    assert len(ask()["authors"]) == 4
    for file in (*home.glob("cache/*/known_names.*"), *home.glob("cache/experts/*")):
        file.write_bytes(file.read_bytes()[:5])
    assert len(ask()["authors"]) == 4


def test_a_stored_index_answers_without_the_heavy_libraries(ask, papers):
    ask()
    program = "import sys; from catalink.cli import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", program, "experts", papers, "--topic", "yeast"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "Okafor" in printed
    assert not {"pandas", "sklearn", "faker", "sqlalchemy", "recordlinkage"} & set(printed)
