"""`linker extract`."""

from pathlib import Path

import click

from linker.commands import shared_options as shared


@click.command("extract")
@click.argument("catalog")
@click.argument("entity")
@shared.links_output_option
def command(catalog: str, entity: str, output: Path | None) -> None:
    """List the catalog's own links to Wikidata that the items lack.

    The stored links stay as they are. `ingester identifiers` uploads the file's confident rows.

    \b
    Example:
      linker extract musicbrainz band --output stated.csv
    """
    from linker.links_file import write_links
    from linker.rules.extract import extract
    from records.catalogs import get_entity
    from records.decisions import CONFIDENT
    from runtime.progress import note
    from store.database import open_store

    chosen = get_entity(catalog, entity)
    found = extract(open_store(), chosen)
    write_links(found.links, output)
    confident = found.links["decision"].to_pylist().count(CONFIDENT)
    note(
        f"{chosen}: the catalog has {found.stated:,} links to Wikidata, and they reach {len(found.links):,} unlinked "
        f"items, {confident:,} of them confidently. Left out as rejected or taken: {found.left_out:,}."
    )
