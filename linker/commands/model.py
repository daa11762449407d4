"""`linker model`."""

import click

from linker.commands import shared_options as shared


@click.command("model")
@click.argument("catalog")
@click.argument("entity")
@shared.classifier_option
def command(catalog: str, entity: str, classifier: str) -> None:
    """Print what a stored model was made from, as JSON.

    \b
    Example:
      linker model discogs musician --classifier rf
    """
    from linker.classifiers.registry import canonical_name
    from linker.features.compare import FEATURES
    from linker.learning.stored_model import load_model
    from records.catalogs import get_entity
    from runtime.output import print_json
    from store.database import open_store

    name = canonical_name(classifier)
    stored = load_model(open_store(), get_entity(catalog, entity), name)
    data = stored.data | {"imports": stored.tokens, "candidates": stored.candidates}
    made_with = {"libraries": stored.libraries, "features": list(FEATURES)}
    print_json({"classifier": name, "params": stored.params, "data": data, **made_with})
