"""`linker link`."""

from collections import Counter
from pathlib import Path

import click

from linker.commands.shared_options import classifier_option, decision_options, links_output_option
from linker.options import Options
from records.decisions import CONFIDENT, NO_MATCH, UNCERTAIN


@click.command("link")
@click.argument("catalog")
@click.argument("entity")
@classifier_option
@decision_options
@links_output_option
def command(catalog: str, entity: str, classifier: str, options: Options, output: Path | None) -> None:
    """Find the best record for each unlinked item. Nothing is uploaded.

    \b
    Example:
      linker link discogs musician --output links.csv
    """
    from linker.classifiers.registry import canonical_name
    from linker.links_file import write_links
    from linker.reuse import Reusing
    from records.catalogs import get_entity
    from runtime.progress import note
    from store.database import open_store
    from store.parts import links_of
    from store.reading import read_part

    chosen, store = get_entity(catalog, entity), open_store()
    details = Reusing(store, chosen).link(canonical_name(classifier), options).details
    links = read_part(store, links_of(chosen))
    write_links(links, output)
    counts = Counter(links["decision"].to_pylist())
    note(
        f"{chosen}: of {details['unlinked_items']:,} unlinked items, {counts[CONFIDENT]:,} are confident, "
        f"{counts[UNCERTAIN]:,} uncertain, {counts[NO_MATCH]:,} have no match and "
        f"{details['unlinked_items'] - len(links):,} no candidate."
    )
    if counts[CONFIDENT] and details["estimated_precision"] is not None:
        note(
            f"About {details['share_with_record']:.0%} of them have a record. Confident links score at least "
            f"{details['threshold']:.6g}, where cross-validation gave a precision of "
            f"{details['estimated_precision']:.3f}."
        )
