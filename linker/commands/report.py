"""`linker report`."""

from pathlib import Path

import click

from linker.classifiers.registry import ALL
from linker.commands import shared_options as shared
from linker.commands.outputs import only_replacing
from linker.options import Options
from linker.study.plan import Plan
from runtime.options import NEW_FILE


@click.command("report")
@click.argument("catalog")
@click.argument("entity")
@shared.classifiers_option(ALL)
@shared.param_option
@shared.folds_option
@shared.thesis_option
@shared.decision_options
@click.option(
    "--output",
    type=NEW_FILE,
    callback=only_replacing("an HTML page", b"<!doctype html"),
    help="The page.  [default: reports/CATALOG_ENTITY.html in the workspace]",
)
def command(
    catalog: str,
    entity: str,
    classifiers: tuple[str, ...],
    params: tuple[str, ...],
    k_folds: int,
    thesis: bool,
    options: Options,
    output: Path | None,
) -> None:
    """Write an HTML page on the classifiers, the features and the worst errors, and print its path.

    \b
    Example:
      linker report imdb actor --classifier lightgbm --classifier lr --output actors.html
    """
    from linker.classifiers.choice import choose
    from linker.report.page import report
    from records.catalogs import get_entity
    from runtime.files import written_whole
    from store.database import open_store

    chosen, choices, store = get_entity(catalog, entity), choose(classifiers, params), open_store()
    path = output or store.home / "reports" / f"{chosen.catalog}_{chosen.name}.html"
    # The file is opened first, so that a path that cannot be written fails before minutes of training.
    with written_whole(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(report(store, chosen, choices, Plan(k_folds, thesis=thesis), options))
    click.echo(path)
