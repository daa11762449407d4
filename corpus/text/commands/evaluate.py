"""`catalink text evaluate`."""

from dataclasses import asdict
from pathlib import Path

import click

from corpus.text.commands.options import linker_option
from corpus.text.measures import Counts, overall
from runtime.options import EXISTING_FILE, json_option
from runtime.output import print_json, print_table


@click.command("evaluate")
@click.argument("gold", metavar="GOLD...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="L",
    help="Once for all GOLD files, or once for each in their order.  [default: by TAC's document names]",
)
@click.option(
    "--system", "systems", multiple=True, type=EXISTING_FILE, help="Score this neleval or TAC file, and run nothing."
)
@click.option(
    "--documents",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with the texts that neleval or TAC gold names.",
)
@linker_option
@click.option("--tag-column", type=click.IntRange(1), metavar="N", help="Of CoNLL files with several columns of tags.")
@json_option
def command(
    gold: tuple[Path, ...],
    languages: tuple[str, ...],
    systems: tuple[Path, ...],
    documents: Path | None,
    method: str,
    tag_column: int | None,
    as_json: bool,
) -> None:
    """Score mentions and links by strong typed mention match and strong typed all match, per language.

    GOLD is a CoNLL-style file, which scores the tagger alone; a neleval or TAC file, with --system or --documents; or
    an ELEVANT benchmark in JSON Lines.

    \b
    Examples:
      catalink text evaluate en.conll es.conll --language en --language es
      catalink text evaluate gold.tab --system system.tsv --json
    """
    if systems and documents:
        raise click.UsageError("give --system or --documents, not both")
    if len(languages) not in (0, 1, len(gold)):
        raise click.UsageError(f"give --language once, or once for each of the {len(gold)} GOLD files")

    from corpus.text.evaluating import Evaluation

    evaluation = Evaluation(systems, documents, method, tag_column)
    for number, path in enumerate(gold):
        evaluation.add(path, languages[number % len(languages)] if languages else None)
    scores = evaluation.scores()
    total = overall(scores.values())
    if as_json:
        print_json({"languages": {name: _plain(each) for name, each in scores.items()}, "all": _plain(total)})
        return
    rows = [
        [
            language,
            name,
            *(f"{figure:.3f}" for figure in (each.precision, each.recall, each.f1)),
            *asdict(each).values(),
        ]
        for language, measures in (scores | {"all": total} if len(scores) > 1 else scores).items()
        for name, each in measures.items()
    ]
    print_table(["language", "measure", "precision", "recall", "F1", "right", "spurious", "missed"], rows)


def _plain(measures: dict[str, Counts]) -> dict[str, dict[str, float]]:
    return {
        name: {"precision": each.precision, "recall": each.recall, "f1": each.f1} | asdict(each)
        for name, each in measures.items()
    }
