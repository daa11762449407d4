"""`importer show`."""

import click


@click.command("show")
@click.argument("catalog")
@click.argument("identifier", metavar="ID")
@click.option("--collection", help="Where one ID can name two records: Discogs' artists or works.")
def command(catalog: str, identifier: str, collection: str | None) -> None:
    """Print one stored record as JSON. The catalog may be `wikidata`.

    An identifier that the catalog has merged into another gives the record that it leads to.

    \b
    Examples:
      importer show imdb nm0000001
      importer show discogs 113 --collection works
      importer show wikidata Q42
    """
    from importer.showing import find_record
    from runtime.output import print_json
    from store.database import open_store

    print_json(find_record(open_store(), catalog, identifier, collection))
