"""The demo itself: the real commands on the made-up dumps, and the links that they find."""

import csv
import shlex
from pathlib import Path

import click

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import true_links, write_items
from catalink.demo.workspace import INPUTS, WORKSPACE, demo_workspace
from catalink.demo.world import World, make_world
from importer.cli import main as importer
from linker.cli import main as linker
from records.catalogs import Entity, get_entity
from runtime.output import print_table

_ENTITIES = (("imdb", "actor"), ("discogs", "musician"), ("musicbrainz", "band"))
_SHOWN = {"confident": 4, "uncertain": 2, "no_match": 2}


def run_demo(folder: Path) -> None:
    world = make_world()
    with demo_workspace(folder):
        click.echo(f"Everything below is made up, and stays in {folder}.")
        for catalog, name in _ENTITIES:
            entity = get_entity(catalog, name)
            _show_links(world, entity, _link(world, entity, folder))
        _run(linker, "evaluate", *_ENTITIES[0])
    home = shlex.quote(str(folder / WORKSPACE))
    click.echo("\nMade-up data is easy, so these figures say nothing of accuracy. It cannot be uploaded.")
    click.echo(f"Look around, with CATALINK_DB unset: CATALINK_HOME={home} importer status")


def _link(world: World, entity: Entity, folder: Path) -> Path:
    names, links = (entity.catalog, entity.name), folder / WORKSPACE / f"made-up.{entity.catalog}.links.csv"
    dumps = write_dumps(world, entity.catalog, folder / INPUTS)
    _run(importer, "import", entity.catalog, *(word for dump in dumps for word in ("--dump", dump)))
    _run(importer, "wikidata", *names, "--dump", write_items(world, entity, folder / INPUTS))
    _run(linker, "train", *names)
    _run(linker, "link", *names, "--output", links)
    return links


def _run(program: click.Command, *arguments: object) -> None:
    words = list(map(str, arguments))
    click.secho(f"\n$ {program.name} {shlex.join(words)}", bold=True)
    program.main(words, program.name, standalone_mode=False)


def _show_links(world: World, entity: Entity, path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        links = list(csv.DictReader(file))
    items = {thing.qid: thing.name for thing in world.items(entity.kind)}
    records = {thing.identifier(entity.catalog): thing.name for thing in world.records("person", "band")}
    shown = [
        [link["qid"], items[link["qid"]], link["tid"], records[link["tid"]], link["score"], decision]
        for decision, count in _SHOWN.items()
        for link in [each for each in links if each["decision"] == decision][:count]
    ]
    click.echo()
    print_table(["item", "name", "record", "name", "score", "decision"], shown, f"Some made-up links for {entity}")
    truth = true_links(world, entity)
    right = [truth[link["qid"]] == link["tid"] for link in links if link["decision"] == "confident"]
    findable = sum(tid is not None for tid in truth.values())
    click.echo(f"{sum(right)} of the {len(right)} confident links are right; {findable} were there to be found.")
