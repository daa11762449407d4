"""`ingester identifiers`, `ingester deprecate` and `ingester delete`."""

from pathlib import Path
from typing import Any

import click

from ingester.commands.options import editing_options, entity_arguments
from runtime.options import EXISTING_FILE

_REASONS = {
    "withdrawn": "Q21441764",
    "redirect": "Q45403344",
    "different-person": "Q35773207",
    "conflation": "Q14946528",
}

_all_rows_option = click.option(
    "--all-rows", is_flag=True, help="Take every row of a table that has further columns, such as scores or remarks."
)


@click.command()
@entity_arguments
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--found-by",
    type=click.Choice(["rule", "model"], case_sensitive=False),
    help="The heuristic that the references name.  [default: what the column `method` says, or else rule]",
)
@_all_rows_option
@editing_options
def identifiers(found_by: str | None, **arguments: Any) -> None:
    """Add the links in a file to Wikidata.

    FILE is CSV with the columns qid and tid, or JSON like {"Q42": "nm0010930"}. If it has a column named
    decision or verdict, only its confident or right rows count.

    \b
    Example:
      ingester identifiers imdb actor links.csv --commit
    """
    from ingester.links import heuristic_of

    _edit("add", found_by and heuristic_of(found_by), **arguments)


@click.command()
@entity_arguments
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--reason", type=click.Choice(list(_REASONS), case_sensitive=False), help="The reason to state in a qualifier."
)
@_all_rows_option
@editing_options
def deprecate(reason: str | None, **arguments: Any) -> None:
    """Deprecate the links in a file on Wikidata.

    FILE is CSV with the columns qid and tid, or JSON like {"nm0010930": ["Q42"]}.

    \b
    Example:
      ingester deprecate imdb actor wrong.csv --reason different-person --commit
    """
    _edit("deprecate", _REASONS.get(reason or ""), **arguments)


@click.command()
@entity_arguments
@click.argument("file", type=EXISTING_FILE)
@_all_rows_option
@editing_options
def delete(**arguments: Any) -> None:
    """Remove the links in a file from Wikidata.

    FILE is CSV with the columns qid and tid, or JSON like {"nm0010930": ["Q42"]}.

    \b
    Example:
      ingester delete imdb actor wrong.json --commit
    """
    _edit("remove", None, **arguments)


def _edit(
    action: str, reason: str | None, catalog: str, entity: str, file: Path, all_rows: bool, **options: Any
) -> None:
    from ingester.link_files import plan_from_file
    from ingester.showing import show_or_upload
    from records.catalogs import get_entity
    from store.database import open_store
    from store.ledger import Action

    store = open_store()
    plan = plan_from_file(store, get_entity(catalog, entity), Action(action), file, reason, all_rows)
    show_or_upload(store, plan, **options)
