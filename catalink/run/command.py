"""`catalink run`."""

from typing import Any

import click

from ingester.commands.options import limit_option
from ingester.holding import HELD_BACK
from runtime.options import EXISTING_PATH, FOLDER, json_option

_COLUMNS = ("what", "step", "result")


@click.command("run")
@click.argument("catalog")
@click.argument("entities", metavar="[ENTITY]...", nargs=-1)
@click.option("--upload", is_flag=True, help="Upload the confident links. Without this, nothing is edited.")
@click.option("--mixnmatch", is_flag=True, help="With --upload: send the uncertain links to your own catalogs.")
@limit_option
@click.option(
    "--dump",
    "dumps",
    multiple=True,
    type=EXISTING_PATH,
    help="A dump on disk, instead of a download. Repeat it for several.",
)
@click.option("--output", type=FOLDER, metavar="FOLDER", help="For exports.  [default: exports/ in the workspace]")
@click.option("--accept-shrinkage", is_flag=True, help="Take a catalog that has shrunk sharply as sound.")
@click.option("--restart", is_flag=True, help="Start over, although the last run broke off.")
@json_option
def command(catalog: str, entities: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Run the whole pipeline for a catalog, as from cron.

    It imports the catalog, refreshes Wikidata, collects verdicts, trains, evaluates, links and exports.
    After a crash, the same command goes on where it broke off.

    The exit code is 0 when all went through, 1 when a step failed, and 3 when a safety check or an
    emergency stop held links back.

    \b
    Examples:
      catalink run discogs band
      catalink run musicbrainz --upload --limit 1000
    """
    from catalink.run.pipeline import Request, run_catalog
    from records.catalogs import get_catalog, get_entity
    from runtime.output import print_json, print_table
    from runtime.progress import note
    from store.database import open_store

    if options["mixnmatch"] and not options["upload"]:
        raise click.UsageError("--mixnmatch goes with --upload")
    chosen = list(dict.fromkeys(get_entity(catalog, name) for name in entities))
    summary = run_catalog(open_store(), Request(get_catalog(catalog), chosen, **options))
    if as_json:
        steps = [dict(zip(_COLUMNS, line, strict=True)) for line in summary.lines]
        print_json({"steps": steps, "held_back": summary.held_back, "failures": summary.failures})
    elif summary.lines:
        print_table(_COLUMNS, summary.lines)
    for reason in summary.held_back:
        note(f"Held back: {reason}")
    for failure in summary.failures:
        note(f"Error: {failure}")
    if summary.failures or summary.held_back:
        raise SystemExit(1 if summary.failures else HELD_BACK)
