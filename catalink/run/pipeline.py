"""Import, refresh, collect verdicts, train, evaluate, link, export and upload."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from catalink.run import safeguards
from catalink.run.journal import Journal
from catalink.run.settings import RunSettings
from importer.importing import import_catalog
from ingester.bot import check_account
from ingester.collecting import collect_verdicts, summary_of_verdicts
from ingester.exporting import without_unchecked
from ingester.holding import HeldBack, Unsendable
from ingester.links import plan_links
from ingester.mixnmatch.offering import export_mixnmatch, send_to_mixnmatch
from ingester.mixnmatch.service import own_catalogs
from ingester.plan import Plan
from ingester.quickstatements import export_quickstatements
from ingester.showing import counted, left_out_of, raise_if_broken_off, summary_of
from ingester.uploading import edit_limit, upload
from linker.classifiers.choice import Choice
from linker.classifiers.registry import DEFAULT, UNSUPERVISED
from linker.collective import in_linking_order
from linker.links_file import write_links
from linker.options import CANDIDATES, Options, TooFewLinks
from linker.reuse import Reusing
from records.catalogs import Catalog, Entity
from records.decisions import CONFIDENT, UNCERTAIN
from runtime.errors import CatalinkError
from store.database import Store
from store.known_links import known_links
from store.ledger import QUICKSTATEMENTS
from store.parts import items_of, links_of, records_of
from store.reading import read_part
from wikidata.items import has_live_items, is_live, refresh_items

_EXPORTS = ("quickstatements.tsv", "catalog.csv", "matches.jsonl")


@dataclass(frozen=True)
class Request:
    catalog: Catalog
    entities: Sequence[Entity] = ()  # by default, see `default_entities`
    dumps: Sequence[Path] = ()
    output: Path | None = None
    upload: bool = False
    mixnmatch: bool = False
    limit: int | None = None
    accept_shrinkage: bool = False
    restart: bool = False


@dataclass
class Summary:
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # subject, step, result
    failures: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)


def run_catalog(store: Store, request: Request) -> Summary:
    """A step's failure is part of the summary. It ends the work on its entity, and the others go on."""
    if request.upload:
        check_account()
    with store.lock(f"run_{request.catalog.name}", f"running {request.catalog.name}"):
        return _Run(store, request).run()


def default_entities(store: Store, catalog: Catalog) -> list[Entity]:
    """Those whose items came from files, if any did; else all imported ones that no wider one includes."""
    entities = [each for each in catalog.entities.values() if store.current(records_of(each.collection))]
    stored = {each: items for each in entities if (items := store.current(items_of(each)))}
    if not all(map(is_live, stored.values())):
        return list(stored)
    return [each for each in entities if not any(_includes(other, each) for other in entities)]


def _includes(wide: Entity, narrow: Entity) -> bool:
    selectors = [{*each.occupations, *each.classes} for each in (wide, narrow)]
    return wide.collection == narrow.collection and selectors[0] > selectors[1]


class _Run:
    def __init__(self, store: Store, request: Request) -> None:
        self._store, self._request, self._summary = store, request, Summary()
        self._options = Options(precision=RunSettings.load().precision)
        dumps = [[str(path.absolute()), path.stat().st_mtime_ns] for path in request.dumps]
        job = [[each.name for each in request.entities], dumps]
        self._journal = Journal(store, request.catalog.name, job, request.restart)
        self._edits_left = edit_limit(request.limit, sandbox=False)
        self._upload_broke_off = False

    def run(self) -> Summary:
        name = self._request.catalog.name
        if self._journal.is_resumed:
            self._summary.lines.append((name, "resume", "going on from a run that broke off"))
        with self._reporting(name):
            for entity in in_linking_order(self._prepare()):
                with self._reporting(str(entity)):
                    self._deliver(entity, self._link(entity))
        if not self._summary.failures:
            self._journal.close()
        return self._summary

    def _prepare(self) -> list[Entity]:
        store, request, catalog = self._store, self._request, self._request.catalog
        safeguards.note_sizes(store, catalog)
        self._step(catalog.name, "import", self._import)
        safeguards.note_sizes(store, catalog, request.accept_shrinkage)
        ready = [each for each in request.entities or default_entities(store, catalog) if self._refresh(each)]
        # Never taken from the journal: people may have reverted more meanwhile.
        online = any(has_live_items(store, each) for each in ready)
        verdicts = collect_verdicts(store, catalog, ask_about_merges=online, refreshed=ready)
        self._summary.lines.append((catalog.name, "verdicts", summary_of_verdicts(verdicts)))
        return ready

    def _import(self) -> str:
        imports = import_catalog(self._store, self._request.catalog.name, self._request.dumps)
        return counted({each.part: each.rows for each in imports}) or "up to date"

    def _refresh(self, entity: Entity) -> bool:
        for name in _EXPORTS:  # Nobody is to upload last month's files because this month's failed or were held back.
            (self._folder(entity) / name).unlink(missing_ok=True)
        with self._reporting(str(entity)):
            self._step(entity, "refresh", lambda: f"{refresh_items(self._store, entity).rows:,} items")
            return True
        return False

    def _link(self, entity: Entity) -> float | None:
        """Returns the measured precision of confident links. These steps know for themselves what is done already."""
        steps, lines, subject = Reusing(self._store, entity), self._summary.lines, str(entity)
        try:
            lines.append((subject, "train", f"{steps.train_again()['items']:,} linked items"))
            classifier, precision = DEFAULT, steps.confident_precision(self._options)
        except TooFewLinks:
            if not entity.collection.is_own:  # For a large catalog, that is a sign of a wrong dump.
                raise
            steps.train(Choice(UNSUPERVISED), CANDIDATES)
            lines.append((subject, "train", f"too few links to learn from, so with {UNSUPERVISED}"))
            classifier, precision = UNSUPERVISED, None
        measured = "no link was confident" if precision is None else f"confident links: precision {precision:.4f}"
        lines.append((subject, "evaluate", measured))
        lines.append((subject, "link", f"{steps.link(classifier, self._options).rows:,} candidates"))
        return precision

    def _folder(self, entity: Entity) -> Path:
        return (self._request.output or self._store.home / "exports") / f"{entity.catalog}_{entity.name}"

    def _deliver(self, entity: Entity, precision: float | None) -> None:
        store, request, folder = self._store, self._request, self._folder(entity)
        links = read_part(store, links_of(entity))
        write_links(links, folder / "links.csv")
        decisions = counted(Counter(links["decision"].to_pylist())) or "no links"
        self._summary.lines.append((str(entity), "export", f"{decisions} in {folder}"))

        safeguards.check_size(store, entity.collection)
        known = known_links(store, entity)
        export_mixnmatch(store, plan_links(store, entity, UNCERTAIN, known), folder, own_catalogs().get(entity))
        safeguards.check_reverts(store, entity, known)
        plan = plan_links(store, entity, CONFIDENT, known)
        if not request.upload and not has_live_items(store, entity):
            plan = without_unchecked(store, plan, QUICKSTATEMENTS)
        if plan.has_scores:
            safeguards.check_precision(store, entity, precision)
        self._summary.lines += [(str(entity), "plan", line) for line in left_out_of(plan)]
        if not request.upload:
            export_quickstatements(store, plan, folder)
            return
        self._upload(plan)
        if request.mixnmatch and entity in own_catalogs():
            self._offer(entity)

    def _upload(self, plan: Plan) -> None:
        if self._upload_broke_off:
            raise HeldBack("the upload for an earlier entity broke off")
        if not plan.edits or not self._edits_left:
            result = f"{len(plan.edits):,} waiting; the run's limit is reached" if plan.edits else "nothing new"
            self._summary.lines.append((str(plan.entity), "upload", result))
            return
        self._upload_broke_off = True
        outcome = upload(self._store, plan, self._edits_left)
        self._upload_broke_off = bool(outcome.problem or outcome.stopped)
        self._edits_left -= outcome.made + len(outcome.refused)
        self._summary.lines.append((str(plan.entity), "upload", summary_of(outcome)))
        raise_if_broken_off(outcome)

    def _offer(self, entity: Entity) -> None:
        delivery = send_to_mixnmatch(self._store, entity)
        self._summary.lines.append((str(entity), "mixnmatch", f"{delivery.sent:,} matches sent"))
        if delivery.errors:
            raise CatalinkError(f"Mix'n'match refused {len(delivery.errors):,} entries: {delivery.errors[0]!r}")

    def _step(self, subject: object, name: str, work: Callable[[], str]) -> None:
        self._summary.lines.append((str(subject), name, self._journal.once(f"{subject} {name}", work)))

    @contextmanager
    def _reporting(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (HeldBack, Unsendable) as reason:
            self._summary.held_back.append(f"{subject}: {reason}")
        except CatalinkError as error:
            self._summary.failures.append(f"{subject}: {error}")
