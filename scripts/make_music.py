"""Write a generated Discogs or MusicBrainz dump of artists, with items to link. It shows speed only.

    python -m scripts.make_music discogs OUTPUT --data FOLDER [--rows 10000000] [--seed 1]

Names are long-tailed, as in make_large. Discogs' records are as large and as full as the first 5,000 of its 2026 dump,
which are far above its average. MusicBrainz's export has the artists' tables, with six URL rows to an artist as in the
real one, and none of the tables of works.
"""

import argparse
import gzip
import json
import random
import tarfile
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path
from xml.sax.saxutils import escape

from catalink.demo.formats import copy_text
from scripts.make_large import name_part, real_people

FULL_SIZE = {"discogs": 10_000_000, "musicbrainz": 3_000_000}
SITES = [
    "https://{}.bandcamp.example",
    "https://www.facebook.com/{}",
    "https://soundcloud.com/{}",
    "http://{}.example/",
]
PHRASES = [
    "American singer and songwriter.", "Electronic music producer from Berlin, Germany.", "Rock band formed in {year}.",
    "Born {year} in London, England.", "Also records as [a={name}].", "Founder of [l={name} Records].",
    "Worked with [a{year}] and [b]{name}[/b].", "See [url=http://example.org/{year}]this page[/url].&#13;",
]  # fmt: skip
STAMP = "2026-03-14 15:09:26.535897+00"
WIDTHS = {"artist": 19, "artist_alias": 16, "l_artist_artist": 9, "l_artist_url": 9, "link": 11, "url": 5}


class Draws:
    def __init__(self, options):
        self.rng, self.rows = random.Random(options.seed), options.rows
        _, self.firsts, self.lasts, _ = real_people(options.data)

    def name(self):
        return f"{name_part(self.rng, self.firsts, 0.1)} {name_part(self.rng, self.lasts, 0.35)}"

    def count(self, share, mean):
        """0 for all but a share of the records, and long-tailed for those."""
        return 1 + int(self.rng.expovariate(1 / (mean - 0.5))) if self.rng.random() < share else 0

    def urls(self, name, count):
        handle = "".join(filter(str.isalnum, name.lower()))
        return [self.rng.choice(SITES).format(f"{handle}{self.rng.randrange(1000)}") for _ in range(count)]

    def others(self, count):
        return [self.rng.randint(1, self.rows) for _ in range(count)]


def discogs_artists(draws, folder):
    """Writes the dump, and yields each artist as an item with its link."""

    def named(tag, numbers):
        names = "".join(f'<name id="{number}">{escape(draws.name())}</name>' for number in numbers)
        return f"<{tag}>{names}</{tag}>" if numbers else ""

    def listed(tag, child, texts):
        return f"<{tag}>{''.join(f'<{child}>{escape(text)}</{child}>' for text in texts)}</{tag}>" if texts else ""

    rng = draws.rng
    with gzip.open(folder / "artists.xml.gz", "wt", 1, encoding="utf-8") as dump:
        dump.write("<artists>\n")
        for number in range(1, draws.rows + 1):
            name = draws.name()
            urls, groups = draws.urls(name, draws.count(0.5, 3.8)), draws.others(draws.count(0.15, 5.4))
            phrases = " ".join(rng.choices(PHRASES, k=draws.count(0.55, 13)))
            profile = phrases.format(name=escape(draws.name()), year=rng.randint(1930, 2010))
            spellings = [name[:1] + "." + name[rng.randrange(1, len(name)) :] for _ in range(draws.count(0.67, 5.9))]
            dump.write(
                f"<artist><id>{number}</id><name>{escape(name)}</name>"
                + (f"<realname>{escape(draws.name())}</realname>" if rng.random() < 0.53 else "")
                + (f"<profile>{profile}\n</profile>" if profile else "")
                + f"<data_quality>Needs Vote</data_quality>{listed('urls', 'url', urls)}"
                + listed("namevariations", "name", spellings)
                + named("aliases", draws.others(draws.count(0.65, 5.5)))
                + named("members", [] if groups else draws.others(draws.count(0.43, 3.1)))
                + f"{named('groups', groups)}</artist>\n"
            )
            yield {"tid": [str(number)], "name": [name], "url": urls[:1], "related": list(map(str, groups[:1]))}
        dump.write("</artists>\n")


def musicbrainz_artists(draws, folder):
    def gid():
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    def add(table, *cells):
        keys[table] += 1
        files[table].write(copy_text([[keys[table], *cells]], WIDTHS[table]))
        return keys[table]

    rng, keys = draws.rng, dict.fromkeys(WIDTHS, 0)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        with ExitStack() as held:
            files = {name: held.enter_context(Path(scratch, name).open("w", encoding="utf-8")) for name in WIDTHS}
            member, homepage = add("link", 103), add("link", 183)
            for _ in range(draws.rows):
                name, tid, year = draws.name(), gid(), rng.randint(1900, 2005) if rng.random() < 0.3 else None
                comment = rng.choice(PHRASES[:2]) if rng.random() < 0.35 else ""
                facts = year, *[None] * 5, rng.choice([1, 1, 2, None]), None, rng.choice([1, 2, None])
                artist = add("artist", tid, name, ", ".join(name.split(" ", 1)[::-1]), *facts, comment, 0, STAMP, "f")
                for _ in range(draws.count(0.1, 2)):
                    add("artist_alias", artist, alias := draws.name(), None, 0, STAMP, 1, alias)
                for other in draws.others(draws.count(0.1, 3)):
                    add("l_artist_artist", member, artist, other, 0, STAMP, 0, "", "")
                urls = draws.urls(name, draws.count(0.55, 3.3))
                for url in urls:
                    add("l_artist_url", homepage, artist, add("url", gid(), url, 0, STAMP), 0, STAMP, 0, "", "")
                for _ in range(4):
                    add("url", gid(), f"https://shop.example/release/{rng.randrange(10**8)}", 0, STAMP)
                yield {"tid": [tid], "name": [name], "url": urls[:1], "born": [str(year)] if year else []}
        with tarfile.open(folder / "mbdump.tar.bz2", "w:bz2") as archive:
            for name in WIDTHS:
                archive.add(Path(scratch, name), f"mbdump/{name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", choices=FULL_SIZE)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the sets")
    parser.add_argument("--rows", type=int, help="by default, as many as the real catalog has")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.rows = options.rows or FULL_SIZE[options.catalog]
    options.folder.mkdir(parents=True, exist_ok=True)
    draws, artists = Draws(options), discogs_artists if options.catalog == "discogs" else musicbrainz_artists
    with gzip.open(options.folder / "items.jsonl.gz", "wt", 1, encoding="utf-8") as items:
        # Of 1,000 artists, 12 are linked and 3 are to be found; 3 more items have no record.
        for number, item in enumerate(artists(draws, options.folder), 1):
            if (draw := draws.rng.random() * 1000) < 18:
                item = item if draw < 12 else item | {"tid": []} if draw < 15 else {"name": [draws.name()]}
                items.write(json.dumps({"qid": f"Q{number}", **item}) + "\n")


if __name__ == "__main__":
    main()
