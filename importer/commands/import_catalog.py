"""`importer import`."""

from pathlib import Path

import click


@click.command("import")
@click.argument("catalog")
@click.option("--dump", "dumps", multiple=True, required=True, type=click.Path(exists=True, path_type=Path))
def command(catalog: str, dumps: tuple[Path, ...]) -> None:
    """Import a catalog's dumps."""
    from importer.imdb.basics import import_basics
    from store.database import open_store

    for stored in import_basics(open_store(), dumps):
        click.echo(f"{stored.catalog} {stored.part}: {stored.rows:,} rows")
