"""`linker train`."""

import click
from click.core import ParameterSource

from linker.commands import shared_options as shared
from linker.options import CANDIDATES


@click.command("train")
@click.argument("catalog")
@click.argument("entity")
@shared.classifier_option
@shared.param_option
@click.option("--tune", is_flag=True, help="Search for the best parameters, or an ensemble's best members.")
@shared.search_option
@shared.metric_option
@shared.folds_option
@click.option(
    "--candidates",
    type=click.IntRange(1, 200),
    metavar="N",
    default=CANDIDATES,
    show_default=True,
    help="Records to compare with each item, besides its namesakes.",
)
def command(
    catalog: str,
    entity: str,
    classifier: str,
    params: tuple[str, ...],
    tune: bool,
    search: str | None,
    metric: str | None,
    k_folds: int,
    candidates: int,
) -> None:
    """Learn from the links that Wikidata has already.

    \b
    Examples:
      linker train discogs musician
      linker train discogs musician --classifier rf --tune
      linker train imdb actor --classifier vs --param members=lightgbm,lr,mlp,mlp
    """
    from linker.classifiers.choice import choose_one
    from linker.reuse import Reusing
    from records.catalogs import get_entity
    from store.database import open_store

    if not tune and click.get_current_context().get_parameter_source("k_folds") != ParameterSource.DEFAULT:
        raise click.UsageError("--k-folds needs --tune")
    tuning = shared.tuning_of("--tune", tune, search, metric, k_folds)
    chosen, choice = get_entity(catalog, entity), choose_one(classifier, params)
    if tuning:
        from linker.tasks import train

        training = vars(train(open_store(), chosen, choice, candidates, tuning))
    else:
        training = Reusing(open_store(), chosen).train(choice, candidates)
    click.echo(f"{chosen}: trained {choice.name} on {training['items']:,} items and {training['pairs']:,} pairs")
    if tuning and (tuned := training["tuned"]):
        change = f"{tuning.metric} {tuned.before:.4f} before, {tuned.after:.4f} after"
        click.echo(f"{chosen}: best of {tuned.tried} tried ({change}): {tuned.choice.options}")
