"""`ingester mnm`."""

import click

from ingester.commands.options import commit_option, entity_arguments
from runtime.options import json_option


@click.command("mnm")
@entity_arguments
@commit_option
@json_option
def command(catalog: str, entity: str, commit: bool, as_json: bool) -> None:
    """Send the uncertain links to your own Mix'n'match catalog, as preliminary matches.

    The catalog's number comes from [mixnmatch.catalogs] in the settings. People's decisions are read back
    first. Agree this use with the maintainer of Mix'n'match beforehand.

    \b
    Example:
      ingester mnm discogs band --commit
    """
    from ingester.links import plan_links
    from ingester.mixnmatch.offering import own_catalog, send_to_mixnmatch
    from ingester.showing import show_left_out, show_plan, warn_of_licence
    from records.catalogs import get_entity
    from records.decisions import UNCERTAIN
    from runtime.errors import CatalinkError
    from runtime.output import print_json, print_table
    from store.database import open_store

    store, chosen = open_store(), get_entity(catalog, entity)
    warn_of_licence(chosen)
    if not commit:
        show_plan(store, plan_links(store, chosen, UNCERTAIN), None, as_json, "offers these matches for review")
        return
    delivery = send_to_mixnmatch(store, chosen)
    if as_json:
        print_json({"sent": delivery.sent, "refused": delivery.errors, "left_out": +delivery.plan.left_out})
    else:
        click.echo(f"{delivery.sent:,} matches sent to catalog {own_catalog(chosen)}")
        show_left_out(delivery.plan)
        if delivery.errors:
            print_table(["Mix'n'match says"], ([error] for error in delivery.errors))
    if delivery.errors:
        raise CatalinkError(f"Mix'n'match refused {len(delivery.errors):,} of the entries")
