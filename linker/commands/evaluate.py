"""`linker evaluate`."""

from dataclasses import asdict

import click

from linker.commands.shared_options import classifier_option, decision_options
from linker.options import Options

_HEADERS = [
    "entity", "classifier", "items", "precision", "recall", "F1", "blocking recall", "confident precision",
    "confident recall",
]  # fmt: skip


@click.command("evaluate")
@click.argument("catalog", required=False)
@click.argument("entity", required=False)
@click.option("--k-folds", type=click.IntRange(2), default=5, show_default=True, help="Folds, by item.")
@classifier_option
@decision_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
def command(
    catalog: str | None, entity: str | None, k_folds: int, classifier: str, options: Options, as_json: bool
) -> None:
    """Cross-validate on the linked items; with no arguments, of all that is imported.

    Half of the items are tried without their record, and a record that blocking misses counts as missed.

    \b
    Example:
        linker evaluate discogs musician --k-folds 5
    """
    from linker.job import imported_entities
    from linker.tasks import evaluate
    from records.catalogs import get_entity
    from runtime.output import print_json, print_table
    from runtime.progress import note
    from store.database import open_store

    store = open_store()
    entities = [get_entity(catalog, entity)] if catalog and entity else imported_entities(store, catalog)
    results = {each: evaluate(store, each, classifier, k_folds, options) for each in entities}
    for each, result in results.items():
        if result.not_in_dump:
            note(f"{each}: {result.not_in_dump:.1%} of the links point at no record in the dump, and count as missed.")
    if as_json:
        names = [{"catalog": each.catalog, "entity": each.name, "classifier": classifier} for each in results]
        print_json([name | asdict(result) for name, result in zip(names, results.values(), strict=True)])
        return
    rows = [
        [each, classifier, f"{r.items:,}", r.precision, r.recall, r.f1]
        + ["-" if x is None else f"{x:.3f}" for x in (r.blocking_recall, r.confident_precision, r.confident_recall)]
        for each, r in results.items()
    ]
    print_table(_HEADERS, rows)
