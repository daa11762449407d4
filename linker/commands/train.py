"""`linker train`."""

import click

from linker.commands.shared_options import classifier_option


@click.command("train")
@click.argument("catalog")
@click.argument("entity")
@classifier_option
@click.option(
    "--candidates",
    type=click.IntRange(1, 200),
    default=10,
    show_default=True,
    help="Records to compare with each item, besides its namesakes.",
)
def command(catalog: str, entity: str, classifier: str, candidates: int) -> None:
    """Learn from the links that Wikidata has already.

    \b
    Example:
        linker train discogs musician
    """
    from linker.tasks import train
    from records.catalogs import get_entity
    from store.database import open_store

    chosen = get_entity(catalog, entity)
    training = train(open_store(), chosen, classifier, candidates)
    click.echo(f"{chosen}: trained {classifier} on {training.items:,} items and {training.pairs:,} pairs")
