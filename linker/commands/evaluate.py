"""`linker evaluate`."""

import click

from linker.classifiers.registry import DEFAULT
from linker.commands import shared_options as shared
from linker.options import Options
from linker.study.plan import Plan
from runtime.options import json_option


@click.command("evaluate")
@click.argument("catalog", required=False)
@click.argument("entity", required=False)
@shared.classifiers_option(DEFAULT)
@shared.param_option
@shared.folds_option
@click.option("--single", is_flag=True, help="Train once, and test on one fold.")
@click.option("--nested", is_flag=True, help="Tune for each fold on the other folds, to measure `train --tune`.")
@shared.search_option
@shared.metric_option
@shared.thesis_option
@shared.decision_options
@json_option
def command(
    catalog: str | None,
    entity: str | None,
    classifiers: tuple[str, ...],
    params: tuple[str, ...],
    k_folds: int,
    single: bool,
    nested: bool,
    search: str | None,
    metric: str | None,
    thesis: bool,
    options: Options,
    as_json: bool,
) -> None:
    """Cross-validate on the linked items; with no arguments, of all that is imported.

    Half of the items are tried without their record, and a record that blocking misses counts as missed.

    \b
    Examples:
      linker evaluate discogs musician --k-folds 5
      linker evaluate imdb --classifier all --thesis
    """
    from linker.classifiers.choice import choose
    from linker.pairing.job import imported_entities
    from linker.study import tables
    from linker.tasks import compare
    from records.catalogs import get_entity
    from runtime.errors import CatalinkError
    from runtime.output import print_json, print_table
    from runtime.progress import note
    from store.database import open_store

    plan = Plan(k_folds, single, shared.tuning_of("--nested", nested, search, metric, k_folds), thesis)
    store, choices = open_store(), choose(classifiers, params)
    entities = [get_entity(catalog, entity)] if catalog and entity else imported_entities(store, catalog)
    results: tables.Results = {}
    failures = []
    for each in entities:
        try:
            results[each] = compare(store, each, choices, plan, options)
        except CatalinkError as error:  # One entity with too few links must not cost the others' results.
            failures.append(f"{each}: {error}" if len(entities) > 1 else str(error))
    for each, found in results.items():
        if dead := found[0].evaluation.not_in_dump:
            note(f"{each}: {dead:.1%} of the links point at no record in the dump, and count as missed.")
    if results and as_json:
        print_json(tables.as_json(results))
    elif results:
        for table in tables.tables_of(results):
            print_table(table.headers, table.rows, table.title and f"\n{table.title}")
    if failures:
        raise CatalinkError("; ".join(failures))
