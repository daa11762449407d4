"""`ingester mnm`."""

import click

from ingester.commands.options import commit_option, entity_arguments

_SHOWN = 50


@click.command("mnm")
@entity_arguments
@commit_option
def command(catalog: str, entity: str, commit: bool) -> None:
    """Send the uncertain links to your own Mix'n'match catalog, as preliminary matches.

    The catalog's number comes from [mixnmatch.catalogs] in the settings. People's decisions are read back
    first. Agree this use with the maintainer of Mix'n'match beforehand.

    \b
    Example:
      ingester mnm discogs band --commit
    """
    from ingester.links import plan_links
    from ingester.mixnmatch.offering import own_catalog, send_to_mixnmatch
    from ingester.showing import show_left_out, warn_of_licence
    from records.catalogs import get_entity
    from records.decisions import UNCERTAIN
    from runtime.errors import CatalinkError
    from runtime.output import print_table
    from store.database import open_store

    store, chosen = open_store(), get_entity(catalog, entity)
    warn_of_licence(chosen)
    if not commit:
        plan = plan_links(store, chosen, UNCERTAIN)
        rows = ((edit.qid, edit.value, f"{edit.score:.4f}") for edit in plan.edits[:_SHOWN])
        print_table(("item", "record", "score"), rows)
        show_left_out(plan)
        click.echo(f"Nothing was sent. --commit offers {len(plan.edits):,} matches for review.")
        return
    delivery = send_to_mixnmatch(store, chosen)
    click.echo(f"{delivery.sent:,} matches sent to catalog {own_catalog(chosen)}")
    show_left_out(delivery.plan)
    if delivery.errors:
        print_table(["Mix'n'match says"], ([error] for error in delivery.errors))
        raise CatalinkError(f"Mix'n'match refused {len(delivery.errors):,} of the entries")
