"""`linker baseline`."""

from pathlib import Path

import click

from linker.commands import shared_options as shared

_RULES = ["perfect", "names", "links"]


@click.command("baseline")
@click.argument("catalog")
@click.argument("entity")
@click.option(
    "--rule",
    "rules",
    type=click.Choice([*_RULES, "all"], case_sensitive=False),
    multiple=True,
    default=["all"],
    show_default=True,
    help="Exact names, similar names or shared links. Can be repeated.",
)
@click.option("--dates/--no-dates", default=True, show_default=True, help="Drop a pair whose dates differ.")
@shared.links_output_option
def command(catalog: str, entity: str, rules: tuple[str, ...], dates: bool, output: Path | None) -> None:
    """Link by plain rules, with no model.

    No link is confident, and the stored links, which `ingester upload` sends, stay as they are.

    \b
    Example:
      linker baseline discogs musician --rule links --output baseline.csv
    """
    from linker.links_file import write_links
    from linker.rules.baseline import baseline
    from records.catalogs import get_entity
    from runtime.progress import note
    from store.database import open_store

    chosen = get_entity(catalog, entity)
    found = baseline(open_store(), chosen, _RULES if "all" in rules else rules, dates)
    write_links(found.links, output)
    note(f"{chosen}: the rules match {len(found.links):,} of {found.unlinked_items:,} unlinked items.")
    if (rates := found.measured) and not rates.hits + rates.false_links:
        note("They match none of the linked items, so they cannot be measured, and no score is above 0.5.")
    elif rates:
        figures = f"precision {rates.precision.mean:.3f}, recall {rates.recall.mean:.3f} and F1 {rates.f1.mean:.3f}"
        note(f"On the linked items, half of them without their record, they have {figures}.")
    else:
        note("There are too few linked items to measure the rules on, so no score is above 0.5.")
