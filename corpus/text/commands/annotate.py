"""`catalink text annotate`."""

from contextlib import ExitStack, redirect_stdout
from dataclasses import asdict
from pathlib import Path

import click

from corpus.text.commands.options import linker_option
from corpus.text.mentions import Mention
from runtime.options import NEW_FILE
from runtime.output import print_json, print_table
from runtime.progress import note, tracked

_LAYOUT_BY_ENDING = {".json": "json", ".tsv": "neleval"}
_HEADERS = ["start", "end", "text", "type", "title", "qid", "score", "identifiers"]


@click.command("annotate")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
)
@click.option("--language", required=True, metavar="L", help="The code of the text's Wikipedia, such as en, es or zh.")
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "json", "neleval"], case_sensitive=False),
    help="[default: json for an output that ends in .json, neleval for .tsv, else table]",
)
@click.option("--output", type=NEW_FILE, help="[default: standard output]")
@linker_option
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help="Withhold links with a lower score.  [default: 0.2 with a fitted ranker, else 0]",
)
def command(
    files: tuple[Path, ...],
    language: str,
    as_json: bool,
    layout: str | None,
    output: Path | None,
    method: str,
    min_score: float | None,
) -> None:
    """List the mentions in texts, each with its Wikipedia page, Wikidata item and catalog identifiers.

    A FILE is plain text, XML or HTML, and - is standard input. Offsets count code points in the file as it is.

    \b
    Examples:
      catalink text annotate article.txt --language en --json
      catalink text annotate posts/*.xml --language es --format neleval --output system.tsv
    """
    if as_json and layout not in (None, "json"):
        raise click.UsageError(f"give --json or --format {layout}, not both")
    if output and output.exists() and any(each.exists() and each.samefile(output) for each in files):
        raise click.UsageError(f"--output would overwrite the text {output}")
    layout = "json" if as_json else layout or _LAYOUT_BY_ENDING.get(output.suffix.lower() if output else "", "table")

    from corpus.text.annotating import Annotator
    from corpus.text.documents import by_id, read_text
    from runtime.files import written_whole
    from store.database import open_store

    paths, annotator = by_id(list(files)), Annotator(open_store(), language, method, min_score)
    if not annotator.has_tagger:
        note(f"No tagger is trained for {annotator.language}, so only the dictionary's names are found.")
    with ExitStack() as held:
        file = (
            held.enter_context(held.enter_context(written_whole(output)).open("w", encoding="utf-8"))
            if output
            else None
        )
        named = tracked("Annotating", paths.items(), len(paths))
        documents = {name: annotator.annotate(read_text(path)) for name, path in named}
        if file:
            held.enter_context(redirect_stdout(file))
        _print(documents, layout)


def _print(documents: dict[str, list[Mention]], layout: str) -> None:
    from corpus.text.neleval import neleval_lines

    if layout == "neleval":
        click.echo("".join(f"{line}\n" for line in neleval_lines(documents)), nl=False)
    elif layout == "json":
        print_json([asdict(each) | {"document": name} for name, found in documents.items() for each in found])
    elif len(documents) > 1:
        print_table(["document", *_HEADERS], ([name, *_row(each)] for name in documents for each in documents[name]))
    else:
        print_table(_HEADERS, (_row(each) for found in documents.values() for each in found))


def _row(mention: Mention) -> list[object]:
    identifiers = ", ".join(f"{catalog} {tid}" for catalog, tids in mention.identifiers.items() for tid in tids)
    known = [each or "–" for each in (mention.type, mention.title, mention.qid)]
    return [mention.start, mention.end, mention.text, *known, f"{mention.score:.2f}", identifiers]
