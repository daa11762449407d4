"""The docs' commands are run as they stand, on a made-up world. Those that cannot be are at least parsed."""

import re

import click
import pytest

from catalink.cli import main
from tests.catalink.doc_commands import DOCS, REFERENCE, commands_of
from tests.catalink.stage import UNLINKED_ACTOR, services, with_possible_qids, write_users_files
from tests.ingester.scenes import batches

# These never end, take minutes, or need the internet. Their own tests run them.
PARSED_ONLY = re.compile(
    r"^serve|^text train|en.conll|check-urls|bagging|--tune|--classifier (all|rf|vs|mlp)|report \w+ \w+$"
)
EXAMPLE_BATCH = "3f9c0a1b7d42"


def leaves(command, words=()):
    if not isinstance(command, click.Group):
        return [(words, command)]
    context = click.Context(command)
    names = command.list_commands(context)
    return [leaf for name in names for leaf in leaves(command.get_command(context, name), (*words, name))]


def parse(words):
    path, command = next((path, each) for path, each in leaves(main) if tuple(words[: len(path)]) == path)
    command.make_context(" ".join(path), words[len(path) :])


def test_every_command_has_an_example():
    examples = commands_of(REFERENCE)
    assert [path for path, _ in leaves(main) if not any(tuple(each[: len(path)]) == path for each in examples)] == []


@pytest.mark.parametrize("page", [page for page in DOCS if commands_of(page)], ids=lambda page: page.name)
def test_every_command_parses(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: self.coerce_path_result(value))
    wrong = []
    for words in commands_of(page):
        try:
            parse(words)
        except click.UsageError as error:
            wrong.append((" ".join(words), error.format_message()))
    assert wrong == []


def test_the_manuals_commands_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_users_files(tmp_path)
    actor = with_possible_qids(UNLINKED_ACTOR.qid)
    stand_ins = dict.fromkeys(("Q42", "Q9000000497"), actor) | {
        "nm0010930": UNLINKED_ACTOR.identifier("imdb"),
        "1": UNLINKED_ACTOR.identifier("discogs"),
        "checked.csv": "verdicts.csv",
        "$(cat abstract.txt)": "We study dependency parsing.",
    }
    with services(tmp_path / "published", monkeypatch):
        run("run", "imdb", "actor")
        run("importer", "import", "musicbrainz")
        for words in (each for page in DOCS if page != REFERENCE for each in commands_of(page)):
            if EXAMPLE_BATCH in words:
                stand_ins[EXAMPLE_BATCH] = batches(run)[-1]["id"]
            if not PARSED_ONLY.search(" ".join(words)):
                run(*(stand_ins.get(word, word) for word in words))
