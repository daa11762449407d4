"""`importer status`."""

import click

from runtime.options import json_option


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show what is imported, and how well each field is filled.

    \b
    Example:
      importer status --json
    """
    from importer.status import print_status, status_of
    from runtime.output import print_json
    from store.database import open_store

    store = open_store()
    if as_json:
        print_json(status_of(store))
    else:
        print_status(store)
