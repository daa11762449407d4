"""`catalink persons`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from linker.commands.outputs import require_csv, spare_inputs
from runtime.errors import CatalinkError
from runtime.options import EXISTING_FILE, EXISTING_PATH, NEW_FILE

if TYPE_CHECKING:
    from corpus.persons.documents import Document

_PICTURES = (".svg", ".png", ".pdf")


@click.command("persons")
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH)
@click.option("--output", required=True, type=NEW_FILE, help="The CSV file of mentions and their clusters.")
@click.option("--language", help="en, de, or your own file of word lists.  [default: guessed]")
@click.option("--within", metavar="CSS", help="Read only these elements.")
@click.option("--skip", metavar="CSS", help="Leave these elements out.")
@click.option("--persons", metavar="CSS", help="The elements that mark persons.")
@click.option("--markup", is_flag=True, help="Take the mentions from the markup instead of the grammar.")
@click.option("--once", is_flag=True, help="List only each person's first mention in a document.")
@click.option(
    "--method",
    type=click.Choice(["evidence", "priors"], False),
    default="evidence",
    show_default=True,
    help="How to link mentions.",
)
@click.option(
    "--threshold", type=float, help="The score from which a pair speaks for a link.  [default: -1; 6 for priors]"
)
@click.option("--itemset", type=click.IntRange(0, 50), metavar="N", default=0, help="Use this many words as context.")
@click.option("--census", type=EXISTING_FILE, help="For priors: a table of field, value and count.")
@click.option("--compare", multiple=True, metavar="FIELD=MEASURE[:DISTANCE]", help="For priors: what is equivalent.")
@click.option("--gold", metavar="markup|FILE", help="Measure against the markup, or a table like the output.")
@click.option("--beta", type=click.FloatRange(0, 100, min_open=True), default=1.0, help="Recall's weight in F.")
@click.option("--curves", type=NEW_FILE, help="With --gold: draw the curves into this SVG, PNG or PDF file.")
@click.option("--texts", type=NEW_FILE, help="Write the texts that the offsets count in, as JSON Lines.")
@click.option("--json", "as_json", is_flag=True, help="With --gold: print the figures as JSON.")
def command(files: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Find the persons in historical documents, and group the mentions of each.

    FILES are plain text, TEI or HTML, or folders of them.

    \b
    Example:
      catalink persons rolls/ --output persons.csv
    """
    _check(files, output, options)

    from corpus.persons import evaluation
    from corpus.persons.documents import Selectors, read_documents
    from corpus.persons.equivalence import parse_equivalence
    from corpus.persons.language import Language
    from corpus.persons.linking import Method, as_table, link
    from corpus.persons.mentions import Corpus
    from corpus.persons.priors import read_census
    from records.tables import write_rows
    from runtime.progress import note, step

    equivalences = dict(map(parse_equivalence, options["compare"]))
    language = Language(options["language"]) if options["language"] else None
    documents = read_documents(files, Selectors(options["within"], options["skip"], options["persons"]))
    with step("Finding mentions"):
        corpus = Corpus(documents, language)
        mentions = corpus.marked() if options["markup"] else corpus.found
        mentions = corpus.once_each(mentions) if options["once"] else mentions
    read_as = f"{len(documents):,} documents, read as {corpus.language.path.stem.title()}"
    if mentions.empty:
        raise CatalinkError(f"found no person in {read_as}; --language chooses another grammar")
    gold = options["gold"]
    marks = gold and (corpus.marks if gold.lower() == "markup" else evaluation.read_gold(Path(gold), corpus))
    census = read_census(options["census"], corpus.language) if options["census"] else None
    with step("Linking"):
        method = Method(options["method"], options["threshold"], options["itemset"], census, equivalences)
        linked = link(corpus, mentions, method)
    table = as_table(corpus, mentions, linked.clusters)
    write_rows(output, list(table.columns), table.itertuples(index=False))
    if options["texts"]:
        _write_texts(options["texts"], documents)
    note(f"{len(table):,} mentions of {linked.clusters.max():,} persons in {read_as}.")
    if linked.itemset:
        note(f"Context words: {', '.join(linked.itemset.words) or 'none is frequent enough'}.")
    if gold:
        persons, beta = evaluation.true_persons(mentions, marks), options["beta"]
        measured = {"extraction": evaluation.extraction(corpus, mentions, marks, beta)}
        if (persons >= 0).any():
            measured["pairs"] = evaluation.pairwise(linked.clusters, persons, beta)
        else:
            note("The gold does not say who any of the mentions is, so linking is not measured.")
        _show(measured, beta, options["as_json"])
        if options["curves"]:
            from corpus.persons.curves import draw_curves

            draw_curves(options["curves"], evaluation.Curve.of(linked.scored, persons), beta, linked.itemset)


def _check(files: Sequence[Path], output: Path, options: dict[str, Any]) -> None:
    if options["method"] != "priors" and (options["census"] or options["compare"]):
        raise click.UsageError("--census and --compare need --method priors")
    if not options["gold"] and (options["curves"] or options["as_json"]):
        raise click.UsageError("--curves and --json need --gold")
    if options["curves"] and options["curves"].suffix.lower() not in _PICTURES:
        raise click.UsageError(f"the file for --curves must end in {', '.join(_PICTURES)}")
    if options["threshold"] is not None and not math.isfinite(options["threshold"]):
        raise click.UsageError("--threshold must be a number")
    require_csv(output)
    _check_outputs(files, {"--output": output, "--texts": options["texts"], "--curves": options["curves"]}, options)


def _check_outputs(files: Sequence[Path], outputs: dict[str, Path | None], options: dict[str, Any]) -> None:
    from corpus.persons.documents import files_in

    named = [Path(options[name]) for name in ("census", "gold", "language") if options[name]]
    inputs, written = [*files_in(files)[0], *named], {option: path for option, path in outputs.items() if path}
    if len({path.resolve() for path in written.values()}) < len(written):
        raise click.UsageError(f"{' and '.join(written)} need a file each")
    for option, path in written.items():
        spare_inputs(path, inputs, option)


def _write_texts(path: Path, documents: Sequence["Document"]) -> None:
    from runtime.files import written_whole

    with written_whole(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        for each in documents:
            print(json.dumps({"document": each.name, "start": each.offset, "text": each.text}), file=file)


def _show(measured: dict[str, dict[str, float]], beta: float, as_json: bool) -> None:
    from runtime.output import print_json, print_table

    if as_json:
        print_json({"beta": beta, **measured})
        return
    rows = [
        [name, f"{each['mentions']:,}", *(f"{each[key]:.3f}" for key in ("precision", "recall", "f"))]
        for name, each in measured.items()
    ]
    print_table(["", "mentions", "precision", "recall", f"F{beta:g}"], rows)
