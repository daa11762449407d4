"""`importer wikidata`."""

from pathlib import Path

import click

from records.catalogs import Entity, all_entities, get_catalog, get_entity
from runtime.options import EXISTING_FILE

_ALL = "all"


@click.command("wikidata")
@click.argument("catalog")
@click.argument("entity")
@click.option(
    "--dump",
    type=EXISTING_FILE,
    help="A Wikidata JSON dump or an item file, compressed or not, instead of the live services.",
)
@click.option(
    "--also",
    nargs=2,
    multiple=True,
    metavar="CATALOG ENTITY",
    help="Another entity to read in the same run. Repeat it for several.",
)
def command(catalog: str, entity: str, dump: Path | None, also: tuple[tuple[str, str], ...]) -> None:
    """Import the Wikidata items of an entity, linked and unlinked.

    Reads Wikidata live unless given a file. An interrupted fetch goes on where it stopped, and a later
    one takes only what has changed. CATALOG and ENTITY may be `all`: two passes over a dump serve any
    number of entities.

    \b
    Examples:
      importer wikidata imdb actor
      importer wikidata discogs musician --dump items.jsonl.gz
      importer wikidata discogs all --also imdb actor --dump latest-all.json.gz
    """
    from importer.status import summary_of
    from store.database import open_store
    from wikidata.items import fetch_items, import_items

    entities = list(dict.fromkeys(each for names in [(catalog, entity), *also] for each in _named(*names)))
    store = open_store()
    for stored in import_items(store, entities, dump) if dump else fetch_items(store, entities):
        click.echo(summary_of(stored))


def _named(catalog: str, entity: str) -> list[Entity]:
    if catalog.lower() != _ALL:
        every = entity.lower() == _ALL
        return list(get_catalog(catalog).entities.values()) if every else [get_entity(catalog, entity)]
    found = [each for each in all_entities() if entity.lower() in (_ALL, each.name)]
    found = [each for each in found if each.occupations or each.classes]
    if not found:
        raise click.UsageError(f"no catalog has an entity {entity!r}")
    return found
