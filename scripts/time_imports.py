"""Time every import, `show` and `status` on generated input, at a usual size and at ten times that.

python -m scripts.time_imports [--rows 30000]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from catalink.demo.formats import copy_text, write_gzip, write_tar_bz2
from scripts.make_people_table import people
from scripts.timing import print_growth, timed

IMPORTER = Path(sys.executable).with_name("importer")
TABLE_WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": lambda table, path: table.to_parquet(path),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
}


def imdb(folder, names):
    def dump(name, header, line):
        lines = (line(n, text).replace("|", "\t") + "\n" for n, text in names)
        return write_gzip(folder / f"{name}.tsv.gz", header.replace(" ", "\t") + "\n" + "".join(lines))

    return [
        dump(
            "name.basics",
            "nconst primaryName birthYear deathYear primaryProfession knownForTitles",
            lambda n, name: f"nm{n:07d}|{name}|{1900 + n % 100}|\\N|actor,writer|tt{n:07d},tt{n // 2:07d}",
        ),
        dump(
            "title.basics",
            "tconst titleType primaryTitle originalTitle isAdult startYear endYear runtimeMinutes genres",
            lambda n, name: f"tt{n:07d}|movie|{name}|{name}|0|{1900 + n % 120}|\\N|90|Drama,Short",
        ),
        dump("title.crew", "tconst directors writers", lambda n, _: f"tt{n:07d}|nm{n:07d}|nm{n // 3:07d}"),
    ]


def discogs(folder, names):
    artists = (
        f"<artist><id>{n}</id><name>{name}</name><profile>Worked with [a={name} (2)].</profile>"
        f"<urls><url>https://example.org/{n}</url></urls>"
        f'<groups><name id="{n // 4 + 1}">{name}</name></groups></artist>\n'
        for n, name in names
    )
    masters = (
        f'<master id="{n}"><artists><artist><id>{n // 2 + 1}</id><name>{name}</name></artist></artists>'
        f"<genres><genre>Rock</genre></genres><year>{1950 + n % 70}</year><title>{name}</title></master>\n"
        for n, name in names
    )
    roots = {"artists": artists, "masters": masters}
    return [write_gzip(folder / f"{root}.xml.gz", f"<{root}>{''.join(each)}</{root}>") for root, each in roots.items()]


def musicbrainz(folder, names):
    def gid(number):
        return f"{number * 2654435761 % 2**32:08x}-0000-4000-8000-{number:012x}"

    tables = {
        "artist": (19, lambda n, name: [n, gid(n), name, name, 1900 + n % 100]),
        "artist_credit_name": (5, lambda n, name: [n, 0, n, name]),
        "l_artist_url": (9, lambda n, _: [n, 1, n, n]),
        "release_group": (8, lambda n, name: [n, gid(n), name, n // 2 + 1, 1]),
        "url": (5, lambda n, _: [n, None, f"https://example.org/{n}"]),
    }
    files = {f"mbdump/{key}": copy_text((row(*each) for each in names), width) for key, (width, row) in tables.items()}
    return [write_tar_bz2(folder / "mbdump.tar.bz2", files)]


def commands(folder, rows):
    """Writes the inputs. Each command's words after `importer`, and its input, by its name in the table."""
    made = people(rows, seed=11)
    names = list(enumerate((made["first_name"].fillna("") + " " + made["surname"].fillna("")).tolist(), 1))
    found = {}
    for write in (imdb, discogs, musicbrainz):
        dumps = [f"--dump={path}" for path in write(folder, names)]
        found[f"import {write.__name__}"] = ["import", write.__name__, *dumps], f"{rows:,} makers and as many works"
    for ending, write in TABLE_WRITERS.items():
        # Writing a workbook takes far longer than reading it.
        table = (
            made.drop(columns="person").rename_axis("id").reset_index().head(rows // 5 if ending == "xlsx" else rows)
        )
        write(table, path := folder / f"people.{ending}")
        words = ["import", ending, "--dump", path, "--kind", "person"]
        found[f"import NAME --dump people.{ending}"] = words, f"{len(table):,} rows of {table.shape[1]} columns"
    return found | {"show": (["show", "imdb", "nm0000007"], "all of those"), "status": (["status"], "all of those")}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=30_000)
    rows, costs = parser.parse_args().rows, {}
    for size in (rows, 10 * rows):
        with tempfile.TemporaryDirectory() as folder:
            for name, (words, given) in commands(Path(folder), size).items():
                costs.setdefault(name, [f"importer {name}", given]).append(timed([IMPORTER, *words], folder))
    print_growth(costs.values())


if __name__ == "__main__":
    main()
