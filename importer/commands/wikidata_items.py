"""`importer wikidata`."""

from pathlib import Path

import click


@click.command("wikidata")
@click.argument("catalog")
@click.argument("entity")
@click.option("--dump", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(catalog: str, entity: str, dump: Path) -> None:
    """Import the Wikidata items of an entity."""
    from records.catalogs import get_entity
    from store.database import open_store
    from wikidata.item_file import import_item_file

    stored = import_item_file(open_store(), get_entity(catalog, entity), dump)
    click.echo(f"{stored.catalog} {stored.part}: {stored.rows:,} rows")
