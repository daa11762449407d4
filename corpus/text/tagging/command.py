"""`catalink text train`."""

from pathlib import Path
from typing import Any

import click

from corpus.text.tagging.settings import CHINESE_LAYERS, LAYERS, Settings
from runtime.options import EXISTING_FILE, json_option

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--language", required=True, help="Wikipedia's code of the language, such as en, es or zh.")
@click.option(
    "--dev", type=EXISTING_FILE, help="Sentences that tell when to stop. Without it, a tenth of FILES is held out."
)
@click.option(
    "--embeddings",
    default=Settings.embeddings,
    metavar="FILE|MODEL|FOLDER|none",
    help="A file in GloVe's format, or a BERT-style model on Hugging Face or in a folder.",
)
@click.option(
    "--layers",
    type=_POSITIVE,
    help=f"How many of that model's layers to use.  [default: {LAYERS}, or {CHINESE_LAYERS} in Chinese]",
)
@click.option("--epochs", type=_POSITIVE, default=Settings.epochs, help="The most passes over the sentences.")
@click.option("--patience", type=_POSITIVE, default=Settings.patience, help="Stop after so many without a gain.")
@click.option("--ignore-type", "ignored_types", multiple=True, metavar="TYPE", help="Take this type as no mention.")
@click.option("--token-column", type=_POSITIVE, help="The column with the tokens, from 1, if it is not found.")
@click.option("--tag-column", type=_POSITIVE, help="The column with the tags to learn, if it is not found.")
@click.option("--pos-column", type=_POSITIVE, help="A column with parts of speech, to use as an input.")
@click.option("--entity-column", type=_POSITIVE, help="A column with another tagger's types, to use as an input.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=Settings.seed, help="For the random numbers.")
@json_option
def train(files: tuple[Path, ...], language: str, dev: Path | None, as_json: bool, **options: Any) -> None:
    """Train the tagger that finds and types mentions, from CoNLL-style FILES.

    \b
    Example:
      catalink text train train.iob2 --dev dev.iob2 --language en
    """
    from corpus.text.tagging.conll import Columns, read_conll
    from corpus.text.tagging.training import train_tagger
    from runtime.output import print_json
    from runtime.settings import workspace

    if dev and dev.resolve() in {path.resolve() for path in files}:
        raise click.UsageError("the file for --dev cannot be trained on too")
    columns = Columns(*(options.pop(f"{name}_column") for name in ("token", "tag", "pos", "entity")))
    sentences = [sentence for path in files for sentence in read_conll(path, columns)]
    held_out = read_conll(dev, columns) if dev else None
    trained = train_tagger(workspace(), language, sentences, held_out, Settings(**options))
    scores = {name: getattr(trained.held_out, name) for name in ("precision", "recall", "f1")}
    if as_json:
        print_json({**vars(trained), "path": str(trained.path), "held_out": scores})
    else:
        click.echo(
            f"Stored the tagger of epoch {trained.best_epoch} in {trained.path}. On the held-out sentences:"
            f" precision {scores['precision']:.3f}, recall {scores['recall']:.3f}, F1 {scores['f1']:.3f}."
        )
