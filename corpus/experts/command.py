"""`catalink experts`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from runtime.options import EXISTING_FILE
from runtime.output import print_json, print_table
from runtime.progress import note
from runtime.skipped import describe_skipped

_LISTED, _PAPERS_SHOWN, _TOPICS_SHOWN = 10, 3, 5


@click.command("experts")
@click.argument("papers", type=EXISTING_FILE)
@click.option("--topic", metavar="TEXT", help="List the experts on a term, or on a whole abstract.")
@click.option("--author", metavar="NAME", help="List an author's topics.")
@click.option(
    "--ranking",
    type=click.Choice(["similarity", "tf-irf"], case_sensitive=False),
    help="How to rank experts.  [default: similarity]",
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"How many people to list; 0 for all.  [default: {_LISTED}, or all with --json and no topic]",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every paper.")
def command(
    papers: Path, topic: str | None, author: str | None, ranking: str | None, limit: int | None, as_json: bool
) -> None:
    """Consolidate the authors of papers, and find the experts on a topic.

    PAPERS is BibTeX, or JSON Lines or CSV with title, abstract or text, and authors. With no topic, lists the authors.

    \b
    Example:
      catalink experts papers.jsonl --topic "machine translation"
    """
    if topic is not None and author is not None:
        raise click.UsageError("give --topic or --author, not both")
    if ranking and topic is None:
        raise click.UsageError("--ranking needs --topic")
    from corpus.experts import answers
    from corpus.experts.caching import open_index

    index = open_index(papers)
    ignored = f" Ignored documents: {describe_skipped(index.ignored)}." if index.ignored else ""
    note(f"{papers}: {len(index.ids):,} papers by {len(index.names):,} authors.{ignored}")
    if limit is None:
        limit = 0 if as_json and topic is None else _LISTED
    if topic is not None:
        answer = answers.experts_on(index, topic, ranking, limit or None)
    else:
        found = answers.by_output(index).tolist() if author is None else answers.find_authors(index, author)
        answer = {"authors": answers.profiles(index, found[: limit or None])}
        if 0 < limit < len(found):
            note(f"These are the {limit:,} of {len(found):,} with the most papers; --limit 0 lists all.")
    if as_json:
        print_json({"papers": len(index.ids), "ignored": index.ignored} | answer)
    elif topic is not None:
        _print_experts(answer)
    else:
        _print_authors(answer["authors"], _TOPICS_SHOWN if author is None else None)


def _print_experts(answer: dict[str, Any]) -> None:
    for label, key in (("Broader", "broader"), ("Narrower", "narrower"), ("In no paper", "unknown_words")):
        if answer[key]:
            note(f"{label}: {', '.join(answer[key][:_LISTED])}")
    print_table(["score", "expert", "also written", "papers"], _expert_rows(answer["experts"]))


def _expert_rows(experts: list[dict[str, Any]]) -> Iterator[list[object]]:
    for expert in experts:
        first, *others = (paper["title"] for paper in expert["papers"])
        if len(others) > _PAPERS_SHOWN:
            others[_PAPERS_SHOWN - 1 :] = [f"and {len(others) - _PAPERS_SHOWN + 1} more"]
        yield [expert["score"], expert["name"], "; ".join(expert["variants"][1:]), first]
        yield from (["", "", "", title] for title in others)


def _print_authors(authors: list[dict[str, Any]], most_topics: int | None) -> None:
    rows = [
        [
            author["name"],
            "; ".join(author["variants"][1:]),
            len(author["papers"]),
            ", ".join(topic["term"] for topic in author["topics"][:most_topics]),
        ]
        for author in authors
    ]
    print_table(["author", "also written", "papers", "topics"], rows)
