"""`linker explain`."""

import re
from dataclasses import asdict

import click

from linker.commands import shared_options as shared
from runtime.options import json_option


@click.command("explain")
@click.argument("catalog")
@click.argument("qid")
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--entity", help="Whose model to use, if the item belongs to several.")
@shared.classifier_option
@click.option("--all-features", is_flag=True, help="Also list the features that hardly matter.")
@json_option
def command(
    catalog: str,
    qid: str,
    identifier: str | None,
    entity: str | None,
    classifier: str,
    all_features: bool,
    as_json: bool,
) -> None:
    """Show an item beside a record, and what each feature did to their score.

    Without an ID, the record is the item's best candidate, or its own if it is linked.

    \b
    Examples:
      linker explain imdb Q42
      linker explain imdb Q42 nm0010930 --classifier rf
    """
    from linker.explanation.explaining import entity_of, explain
    from linker.explanation.printing import print_explanation
    from records.catalogs import get_entity
    from runtime.errors import CatalinkError
    from runtime.output import print_json
    from store.database import open_store

    if not re.fullmatch(r"Q\d+", qid.strip(), re.IGNORECASE):
        raise CatalinkError(f"{qid!r} is not an item's QID, like Q42")
    store, qid = open_store(), qid.strip().upper()
    chosen = get_entity(catalog, entity) if entity else entity_of(store, catalog, qid, classifier)
    found = explain(store, chosen, qid, identifier and identifier.strip(), classifier)
    if as_json:
        print_json(asdict(found))
    else:
        print_explanation(found, all_features)
