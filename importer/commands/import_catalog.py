"""`importer import`."""

from pathlib import Path
from typing import Any

import click

from runtime.options import EXISTING_PATH


def _columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for field, sign, header in (text.partition("=") for text in given):
        if not sign:
            raise click.BadParameter("write it as FIELD=HEADER")
        found.setdefault(field, []).extend(filter(None, [header.strip()]))
    return found


@click.command("import")
@click.argument("catalog")
@click.option(
    "--dump",
    "dumps",
    multiple=True,
    type=EXISTING_PATH,
    help="A dump on disk, compressed or not, instead of a download. Repeat it for several.",
)
@click.option("--force", is_flag=True, help="Import also a dump that has not changed since its last import.")
@click.option("--language", metavar="CODE", help="Which Wikipedia to import, such as en, es or zh.")
@click.option(
    "--kind",
    type=click.Choice(["person", "band", "work", "place", "other"], case_sensitive=False),
    help="What the rows of your own table are. It is also the name of the catalog's entity.",
)
@click.option("--property", metavar="PID", help="The Wikidata property that holds the table's identifiers.")
@click.option("--occupation", "occupations", multiple=True, metavar="QID", help="Link items that have this occupation.")
@click.option("--class", "classes", multiple=True, metavar="QID", help="Link items that are instances of this class.")
@click.option("--url", metavar="PATTERN", help="The address of a record's page, with {} for its identifier.")
@click.option("--item", metavar="QID", help="The catalog's own item, for references to cite.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    callback=_columns,
    help="The column that fills a field, such as id, name, born, place or P214; FIELD= for none. Can be repeated.",
)
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"], case_sensitive=False),
    help="How to read 01/02/2000 where a column does not show it.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the first]")
def command(catalog: str, dumps: tuple[Path, ...], force: bool, language: str | None, **choices: Any) -> None:
    """Import a catalog: imdb, discogs, musicbrainz, wikipedia, or a table of your own under a new name.

    Downloads the newest dumps unless given some. Only the parts that the dumps supply are replaced,
    and only once all of them are complete.

    Wikipedia becomes the dictionary of `catalink text`. It is built whole, from pages-articles and, for
    the QIDs, page_props or a JSON dump of Wikidata; langlinks is optional.

    A table may be CSV, TSV, Excel, Parquet or JSON Lines. Its path and options are remembered.

    \b
    Examples:
      importer import discogs
      importer import imdb --dump name.basics.tsv.gz --dump title.basics.tsv.gz
      importer import wikipedia --language es
      importer import painters --dump painters.xlsx --kind person --property P650 --occupation Q1028181
    """
    if catalog.lower() == "wikipedia":
        if not language or any(choices.values()):
            raise click.UsageError("wikipedia needs --language, such as en, and takes only --dump and --force besides")
        _import_wikipedia(language, dumps, force)
    elif language:
        raise click.UsageError("--language is only for wikipedia")
    else:
        _import_records(catalog, dumps, force, choices)


def _import_wikipedia(language: str, dumps: tuple[Path, ...], force: bool) -> None:
    from importer.status import summary_of_dictionary
    from importer.wikipedia.importing import import_wikipedia
    from store.anchors import language_code
    from store.database import open_store

    code = language_code(language)
    facts = import_wikipedia(open_store(), code, dumps, force)
    click.echo(summary_of_dictionary(code, facts) if facts else f"wikipedia {code} is up to date")


def _import_records(catalog: str, dumps: tuple[Path, ...], force: bool, choices: dict[str, Any]) -> None:
    from importer.importing import import_catalog
    from importer.status import summary_of
    from records.catalogs import built_in_catalogs
    from store.database import open_store

    if not any(choices.values()):
        imports = import_catalog(open_store(), catalog, dumps, force)
    elif catalog.lower() in built_in_catalogs():
        raise click.UsageError(f"{catalog} is built in, and takes only --dump and --force; give a table another name")
    else:
        from importer.table.declaring import Choices
        from importer.table.importing import import_table

        imports = import_table(open_store(), catalog, dumps, Choices(**choices), force)
    for stored in imports:
        click.echo(summary_of(stored))
    if not imports:
        click.echo(f"{catalog.lower()} is up to date")
