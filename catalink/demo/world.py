"""A small made-up world of people, bands and works. The same seed gives the same world."""

import random
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

TRADES = {
    "actor": "Q33999",
    "director": "Q2526255",
    "music_artist": "Q639669",
    "producer": "Q3282637",
    "writer": "Q28389",
}
TOWNS = ("Aldmere", "Brinehollow", "Corvantis", "Dunwrack", "Esterwold", "Fennmoor", "Glimmerby", "Hartsea")
GENRES = ("Adventure", "Comedy", "Drama", "Mystery", "Romance")

_SYLLABLES = "ba bré cor da dun el fa gö han i jor ka lem mi nor o pel qui ra sten tu ul vá wyn xa yor zu"
_SHARE_WITH_NAMESAKE = 0.1


@dataclass
class Thing:
    number: int
    kind: str  # person, band or work
    name: str
    born: date
    gender: str | None
    town: str
    trade: str | None
    genre: str | None
    related: list["Thing"] = field(default_factory=list, repr=False, compare=False)
    namesake_number: int = 1
    has_record: bool = True  # in the catalogs
    has_item: bool = True  # on Wikidata
    is_linked: bool = True
    is_bare: bool = False  # Its item has a name and nothing else.

    @property
    def qid(self) -> str:
        return f"Q{9_000_000_000 + self.number}"  # Far beyond any real item.

    @property
    def url(self) -> str:
        return f"https://made-up-{self.number}.example/"

    def identifier(self, catalog: str) -> str:
        """Beyond the real identifiers of each catalog."""
        if catalog == "imdb":
            return f"{'tt' if self.kind == 'work' else 'nm'}{99_000_000 + self.number}"
        if catalog == "discogs":
            return str(900_000_000 + self.number)
        return f"00000000-0000-4000-8000-{self.number:012d}"

    def related_records(self, *kinds: str) -> list["Thing"]:
        return [other for other in self.related if other.has_record and other.kind in kinds]


@dataclass(frozen=True)
class World:
    things: list[Thing]

    def records(self, *kinds: str) -> list[Thing]:
        return [thing for thing in self.things if thing.has_record and thing.kind in kinds]

    def items(self, kind: str) -> list[Thing]:
        return [thing for thing in self.things if thing.has_item and thing.kind == kind]


def make_world(size: int = 1000, seed: int = 0) -> World:
    """`size` people, as many bands and as many works, and some namesakes of each that have no item."""
    chance = random.Random(seed)
    things: list[Thing] = []
    for kind in ("person", "band", "work"):
        things += [_thing(chance, len(things) + offset + 1, kind) for offset in range(size)]
    for original in chance.sample(things, int(len(things) * _SHARE_WITH_NAMESAKE)):
        other = _thing(chance, len(things) + 1, original.kind)
        things.append(replace(other, name=original.name, namesake_number=2, has_record=True, has_item=False))
    _relate(chance, things)
    return World(things)


def _thing(chance: random.Random, number: int, kind: str) -> Thing:
    is_linked = chance.random() < 0.8
    return Thing(
        number,
        kind,
        name=_name(chance, kind),
        born=date(1920, 1, 1) + timedelta(days=chance.randrange(85 * 365)),
        gender=chance.choice(["female", "male"]) if kind == "person" else None,
        town=chance.choice(TOWNS),
        trade=chance.choice(list(TRADES)) if kind == "person" else None,
        genre=chance.choice(GENRES) if kind == "work" else None,
        has_record=is_linked or chance.random() < 0.8,
        is_linked=is_linked,
        is_bare=chance.random() < 0.05,
    )


def _name(chance: random.Random, kind: str) -> str:
    first, second = ("".join(chance.choices(_SYLLABLES.split(), k=count)).title() for count in (2, 3))
    if kind == "person":
        return f"{first} {second}"
    return f"The {first} {second}s" if kind == "band" else f"{first} of {second}"


def _relate(chance: random.Random, things: list[Thing]) -> None:
    """Each band has two members, and each work is by one person and one band."""
    people, bands = ([thing for thing in things if thing.kind == kind] for kind in ("person", "band"))
    for thing in things:
        if thing.kind != "person":
            others = chance.sample(people, 2) if thing.kind == "band" else map(chance.choice, (people, bands))
            for other in others:
                thing.related.append(other)
                other.related.append(thing)
