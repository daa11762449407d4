"""`importer import`."""

from pathlib import Path

import click


@click.command("import")
@click.argument("catalog")
@click.option(
    "--dump",
    "dumps",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A dump on disk, compressed or not, instead of a download. Repeat it for several.",
)
@click.option("--force", is_flag=True, help="Import also a dump that has not changed since its last import.")
def command(catalog: str, dumps: tuple[Path, ...], force: bool) -> None:
    """Import a catalog: imdb, discogs or musicbrainz.

    Downloads the newest dumps unless given some. Only the parts that the dumps supply are replaced,
    and only once all of them are complete.

    \b
    Examples:
      importer import discogs
      importer import imdb --dump name.basics.tsv.gz --dump title.basics.tsv.gz
    """
    from importer.importing import import_catalog
    from importer.status import summary_of
    from store.database import open_store

    imports = import_catalog(open_store(), catalog, dumps, force)
    for stored in imports:
        click.echo(summary_of(stored))
    if not imports:
        click.echo(f"{catalog.lower()} is up to date")
