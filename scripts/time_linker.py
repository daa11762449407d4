"""Time the linker's other commands, `persons` and `experts` on generated input, at one size and at ten times that.

    python -m scripts.time_linker [--seed 1] [--only WORD]

benchmark_large times `linker train` and `linker link` on a catalog of full size. Needs Linux.
"""

import argparse
import json
import random
import shlex
import sys
import tempfile
from pathlib import Path

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import write_items
from catalink.demo.world import make_world
from records.catalogs import get_entity
from scripts.make_people_table import people
from scripts.timing import print_growth, timed

FORENAMES = ["Roger", "John", "William", "Alice", "Thomas", "Robert", "Agnes", "Henry", "Richard", "Walter"]
SCORE_PAIRS = "from linker.tables import score_pairs; score_pairs('left.csv', 'right.csv').candidates(with_rows=True)"


def words(rng, count):
    return ["".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)) for _ in range(count)]


def common(rng, values, count):
    """A few of the values come very often, as words and names do."""
    return [values[int(len(values) ** rng.random()) - 1] for _ in range(count)]


def catalog(folder, size, rng):
    world, entity = make_world(size, rng.randrange(1000)), get_entity("musicbrainz", "band")
    dump, items = write_dumps(world, "musicbrainz", folder)[0], write_items(world, entity, folder)
    timed(["importer", "import", "musicbrainz", "--dump", dump], folder)
    timed(["importer", "wikidata", "musicbrainz", "band", "--dump", items], folder)
    timed(["linker", "train", "musicbrainz", "band"], folder)
    return {"qid": world.items("band")[0].qid}


def tables(folder, size, rng):
    table = people(size, rng.randrange(1000)).rename_axis("id").reset_index()
    left, right = table[: size // 2], table[size // 2 :]
    same = left.merge(right, on="person")[["id_x", "id_y"]].set_axis(["left_id", "right_id"], axis=1)
    same[: size // 20].to_csv(folder / "labels.csv", index=False)
    for name, rows in {"all": table, "left": left, "right": right}.items():
        rows.drop(columns="person").to_csv(folder / f"{name}.csv", index=False)


def wide_tables(folder, columns, rng):
    values = words(rng, 3000)
    rows = [[f"column {at}" for at in range(columns)], *(rng.choices(values, k=columns) for _ in range(200))]
    (folder / "wide.csv").write_text("\n".join(map(",".join, rows)))


def rolls(folder, size, rng):
    surnames = [word.title() for word in words(rng, size)]
    with (folder / "roll.txt").open("w") as file:
        for _ in range(size):
            names = map(" of ".join, zip(rng.choices(FORENAMES, k=3), common(rng, surnames, 3), strict=True))
            print(
                "{}. To {}. Order to give {} the land that {} held.\n".format(rng.randint(1200, 1300), *names),
                file=file,
            )


def write_papers(folder, bylines, rng):
    vocabulary = words(rng, 20_000)
    with (folder / "papers.jsonl").open("w") as file:
        for authors in bylines:
            title, *sentences = (" ".join(common(rng, vocabulary, 5)) for _ in range(20))
            print(json.dumps({"title": title, "abstract": ". ".join(sentences), "authors": authors}), file=file)
    return {"topic": vocabulary[0]}


def names(rng, count):
    given, surnames = (common(rng, words(rng, distinct), count) for distinct in (500, count))
    return [f"{first} {last}".title() for first, last in zip(given, surnames, strict=True)]


def shortened(name):
    return f"{name[0]}. {name.split()[-1]}"


def papers(folder, size, rng):
    authors = names(rng, size)
    bylines = (
        [shortened(name) if rng.random() < 0.1 else name for name in rng.sample(authors, 4)] for _ in range(size)
    )
    return write_papers(folder, bylines, rng)


def one_name(folder, size, rng):
    bylines = ([rng.choice(["John Smith", "Jane Smith", "J. Smith"]), other] for other in names(rng, size))
    return write_papers(folder, bylines, rng)


def many_authors(folder, size, rng):
    members = names(rng, size * 11 // 10)
    bylines = ([*map(shortened if number % 2 else str, rng.sample(members, size))] for number in range(20))
    return write_papers(folder, bylines, rng)


# What writes the input, its usual size, the unit of that, and the commands in their order.
JOBS = [
    (catalog, 300, "items", [
        "linker evaluate",
        "linker baseline musicbrainz band",
        "linker extract musicbrainz band",
        "linker report musicbrainz band --classifier lightgbm",
        "linker explain musicbrainz {qid}",
        "linker model musicbrainz band",
    ]),
    (tables, 2000, "rows", [
        "linker dedupe all.csv --output out.csv",
        "linker match left.csv right.csv --output out.csv",
        f'python -c "{SCORE_PAIRS}"',
    ]),
    (tables, 600, "rows", ["linker match left.csv right.csv --labels labels.csv --output out.csv"]),
    (wide_tables, 10, "columns", ["linker match wide.csv wide.csv --output out.csv"]),
    (rolls, 2000, "entries", ["catalink persons roll.txt --output out.csv"]),
    (papers, 1000, "papers", ["catalink experts papers.jsonl", "catalink experts papers.jsonl --topic {topic}"]),
    (one_name, 1000, "papers by one name", ["catalink experts papers.jsonl"]),
    (many_authors, 300, "authors of each paper", ["catalink experts papers.jsonl"]),
]  # fmt: skip


def costs(write_input, size, commands, seed):
    with tempfile.TemporaryDirectory() as folder:
        blanks = write_input(Path(folder), size, random.Random(seed)) or {}
        lines = (shlex.split(command.format(**blanks)) for command in commands)
        return [timed([sys.executable if first == "python" else first, *rest], folder) for first, *rest in lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="time just the commands that hold this word")
    options, rows = parser.parse_args(), []
    for write_input, size, unit, commands in JOBS:
        if chosen := [command for command in commands if options.only in command]:
            small, large = (costs(write_input, each, chosen, options.seed) for each in (size, 10 * size))
            for command, *both in zip(chosen, small, large, strict=True):
                name = "score_pairs()" if SCORE_PAIRS in command else command.removesuffix(" --output out.csv")
                rows.append((name.format(qid="QID", topic="TERM"), f"{size:,} {unit}", *both))
    print_growth(rows)


if __name__ == "__main__":
    main()
