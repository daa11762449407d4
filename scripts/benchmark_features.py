"""What each group of features contributes: F1 in cross-validation on the linked items, with the group blanked.

    python -m scripts.benchmark_features --data FOLDER [SET]...

Blocking stays as it is, so a group's part in finding candidates is not counted.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from importer.importing import import_catalog
from linker.classifiers.boosted import BoostedTrees
from linker.features.compare import FEATURES, THESIS_FEATURES
from linker.features.dates import Dates
from linker.features.facts import Categories, References, Trades
from linker.features.foreign import ForeignNames
from linker.features.titles import Titles
from linker.features.tokens import TOKEN_FEATURES
from linker.learning.examples import gather_examples
from linker.learning.training import train_model
from linker.pairing.job import Job
from records.catalogs import get_entity
from scripts.score_links import TARGETS, lay_out, read_items
from store.database import Store
from wikidata.item_file import import_item_file

SETS = ["people", "people-crowded", "people-foreign", "people-works", "films"]
GROUPS = {
    "nothing": [],
    "words of names: rarity, initials, nicknames": list(TOKEN_FEATURES),
    "learnt sounds of other scripts": list(ForeignNames.features),
    "dates": list(Dates.features),
    "trades": list(Trades.features),
    "parts of titles": list(Titles.features),
    "gender, kind and type": list(Categories.features),
    "URLs and related records": list(References.features),
    "all but the thesis's ten": [name for name in FEATURES if name not in THESIS_FEATURES],
}


def examples_of(base, folder):
    """The test items go in without their links: they only say how poor the items to link are."""
    dump = next(base / name for name in TARGETS if (base / name).exists())
    lay_out(folder, dump, read_items(base / "linked.jsonl.gz"), read_items(base / "test.jsonl.gz"), 0, 2)
    store, entity = Store(folder / "home"), get_entity(*TARGETS[dump.name][:2])
    import_catalog(store, entity.catalog, [folder / dump.name])
    import_item_file(store, entity, folder / "items.jsonl.gz")
    return gather_examples(Job(store, entity))


def f1_without(examples, blanked):
    features = examples.pairs.features.assign(**dict.fromkeys(blanked, np.float32("nan")))
    trials = train_model(replace(examples, pairs=replace(examples.pairs, features=features)), BoostedTrees()).trials
    claimed = trials.weight * (trials.score >= 0.5)
    return 2 * claimed[trials.right].sum() / (claimed.sum() + trials.total_weight)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the sets")
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        examples = [examples_of(options.data / name, Path(tempfile.mkdtemp(dir=scratch))) for name in options.sets]
    print(f"| without | {' | '.join(options.sets)} |\n{'|---' * (len(options.sets) + 1)}|")
    for group, blanked in GROUPS.items():
        print(f"| {group} | {' | '.join(f'{f1_without(each, blanked):.3f}' for each in examples)} |", flush=True)


if __name__ == "__main__":
    main()
