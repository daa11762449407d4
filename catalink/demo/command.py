"""`catalink demo`."""

from pathlib import Path

import click

from runtime.options import FOLDER


@click.command("demo")
@click.option(
    "--folder",
    type=FOLDER,
    default="catalink-demo",
    show_default=True,
    help="Where the demo keeps its files: a new or empty folder, or an earlier demo's.",
)
def command(folder: Path) -> None:
    """Run the whole job on small made-up dumps, and show the links.

    It needs no network, and touches neither your workspace nor your database.

    \b
    Example:
      catalink demo --folder /tmp/demo
    """
    from catalink.demo.tour import run_demo

    run_demo(folder)
