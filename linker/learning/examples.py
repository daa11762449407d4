"""What a model learns from: linked items and their thinned copies, blocked and compared like any other item."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.candidates import Candidates
from linker.learning.thinning import HARSH, shapes, thin, thinning_towards
from linker.options import TooFewLinks
from linker.pairing.job import Job
from linker.pairing.pairs import Pairs, Search, find_pairs
from records import lists
from records.identifiers import respelled
from records.lists import Array
from records.scripts import SCRIPTS, scripts_of
from runtime.errors import CatalinkError

FEWEST_LINKS = 10
MOST_ITEMS = 16_000

_MOST_COPIES = 4
_COPIES_WANTED = 8000  # of each kind
_LEANING_ITEMS, _HEAVIEST = 20, 5
_STRANGERS = 500
_SEED = 0


@dataclass(frozen=True)
class Examples:
    """An example is one copy of an item. `pairs.candidates.item` numbers the examples."""

    qid: pa.Array
    group: Array  # the same for the copies of one item; groups are numbered in a stable, shuffled order
    weight: Array  # how many unlinked items the example stands for; 0 for one that only teaches
    has_record: Array  # false for an item known only by a wrong link
    pairs: Pairs
    label: Array  # for each pair, whether it is a right link
    dead_share: float  # of the linked items, those whose record is not in the dump

    def where(self, wanted: Array) -> "Examples":
        """Only the examples that the mask marks, numbered anew."""
        kept = wanted[self.pairs.candidates.item]
        pairs = self.pairs.where(kept)
        renumbered = Candidates((np.cumsum(wanted) - 1)[pairs.candidates.item], pairs.candidates.row)
        columns = self.qid.filter(wanted), self.group[wanted], self.weight[wanted], self.has_record[wanted]
        return Examples(*columns, replace(pairs, candidates=renumbered), self.label[kept], self.dead_share)

    def folds(self, count: int) -> Array:
        """Each example's fold. All copies of an item share one."""
        return np.unique(self.group, return_inverse=True)[1] % count


def has_enough_links(job: Job) -> bool:
    if job.entity.collection.is_own:
        _refuse_lost_zeros(job)
    return bool(_alive(job).sum() >= FEWEST_LINKS)


def gather_examples(job: Job) -> Examples:
    alive = _alive(job)
    _require_links(job, int(alive.sum()))
    linked = job.items.take(np.flatnonzero(alive)[:MOST_ITEMS])
    copies, weight = _copies(without_own_identifiers(linked, job), job.unlinked.slice(0, MOST_ITEMS))
    # People confirm the hard cases, which teach most. Beyond the fair sample they stand for no unlinked item.
    beyond = np.flatnonzero(alive)[MOST_ITEMS:]
    confirmed = job.items.take(beyond[job.are_among(lists.whole(job.inputs.confirmed["qid"]))[beyond]][:MOST_ITEMS])
    misled = job.items.take(np.flatnonzero(job.are_among(job.wrong.qid.filter(job.wrong.row >= 0)))[:MOST_ITEMS])
    items = pa.concat_tables([copies, *(without_own_identifiers(each, job) for each in (confirmed, misled))])
    items = items.combine_chunks()
    qids, has_record = lists.whole(items["id"]), np.arange(len(items)) < len(copies) + len(confirmed)
    right, wrong = job.right.among(qids), job.wrong.among(qids)
    wrong = wrong.where(~has_record[wrong.item] & ~np.isin(wrong.codes(), right.codes()))
    added = Candidates.from_codes(np.union1d(wrong.codes(), _strangers(right, job.target.rows).codes()))
    pairs = find_pairs(items, job, Search(job.closed, right, added, job.candidates))
    # Of an item with a wrong link, nothing is known but that one pair.
    pairs = pairs.where(has_record[pairs.candidates.item] | np.isin(pairs.candidates.codes(), wrong.codes()))
    return Examples(
        qid=qids,
        group=lists.to_numpy(pc.index_in(qids, lists.whole(job.items["id"]))),
        weight=np.concatenate([weight, np.zeros(len(items) - len(copies))]),
        has_record=has_record,
        pairs=pairs,
        label=np.isin(pairs.candidates.codes(), right.codes()),
        dead_share=float(1 - alive.sum() / job.are_among(job.right.qid).sum()),
    )


def _alive(job: Job) -> Array:
    return job.are_among(job.right.qid.filter(job.right.row >= 0))


def _refuse_lost_zeros(job: Job) -> None:
    """The longer identifiers would still teach a model, and its links would then put 7 where Wikidata wants 007."""
    stated = lists.tagged(job.items["identifiers"], job.entity.collection.property).flatten()
    padded = stated.filter(pc.starts_with(stated, "0"))
    known = job.target.take(np.arange(job.target.rows), ["id"])["id"]
    lost = respelled(padded, known)
    if len(lost) > max(1, pc.is_in(padded, lists.whole(known)).true_count):
        theirs, ours = min(lost.items())
        raise CatalinkError(
            f"{len(lost):,} identifiers of {job.entity.catalog} have lost their leading zeros, such as {ours!r} "
            f"for Wikidata's {theirs!r}; save that column as text, and import the table again"
        )


def _require_links(job: Job, count: int) -> None:
    if not has_enough_links(job):
        raise TooFewLinks(
            f"too little to learn from: {count} of the {len(job.items):,} items of {job.entity} are linked to a "
            f"record in the imported dump, and at least {FEWEST_LINKS} must be; "
            "`linker train` and `linker link` need none with --classifier em"
        )


def _strangers(right: Candidates, rows: int) -> Candidates:
    """Some examples get a record at random: in a small catalog, blocking may find no wrong one to learn from."""
    items = np.unique(right.item)[:_STRANGERS]
    drawn = Candidates(items, np.random.default_rng(_SEED).integers(rows, size=len(items)))
    return drawn.where(~np.isin(drawn.codes(), right.codes()))


def without_own_identifiers(items: pa.Table, job: Job) -> pa.Table:
    """Drops each URL that holds one of the item's identifiers in the catalog, on whatever site."""
    addresses, owners = lists.flatten(items["urls"])
    own = lists.tagged(items["identifiers"], job.entity.collection.property).to_pylist()
    gives_away = [
        any(tid in url and re.search(rf"(?<!\d){re.escape(tid)}(?!\d)", url) for tid in own[owner])
        for url, owner in zip(addresses.to_pylist(), owners.tolist(), strict=True)
    ]
    kept = lists.keep(items["urls"], ~np.array(gives_away, bool))
    return items.set_column(items.schema.get_field_index("urls"), "urls", kept)


def _copies(linked: pa.Table, unlinked: pa.Table) -> tuple[pa.Table, Array]:
    """The distinct copies, and their weights, which add up to about one for each item."""
    random, thinning = np.random.default_rng(_SEED), thinning_towards(linked, unlinked)
    rounds = int(np.clip(_COPIES_WANTED // len(linked), 1, _MOST_COPIES))
    like_unlinked = pa.concat_tables(thin(linked, thinning, random) for _ in range(rounds))
    teaching = linked.slice(0, _COPIES_WANTED // 2)
    harsh = [thin(teaching, HARSH, random) for _ in range(max(rounds // 2, 1))]
    copies = pa.concat_tables([like_unlinked, teaching, *harsh])
    weight = np.zeros(len(copies))
    weight[: len(like_unlinked)] = _script_weights(like_unlinked, unlinked) / rounds
    _, first, same_as = np.unique(shapes(copies), return_index=True, return_inverse=True)
    order = np.argsort(first)
    return copies.take(first[order]), np.bincount(same_as, weight)[order]


def _script_weights(copies: pa.Table, unlinked: pa.Table) -> Array:
    """Thinning cannot always leave as many copies in each script as the unlinked items have; weights make up for it."""
    ours, theirs = _only_script(copies), _only_script(unlinked)
    have, want = (np.bincount(each, minlength=len(SCRIPTS)) for each in (ours, theirs))
    # A few unlinked items say little about the mixture, so it leans on that of the copies.
    want = want + _LEANING_ITEMS * have / have.sum()
    weights = (want / want.sum() / (have.clip(1) / have.sum())).clip(max=_HEAVIEST)[ours]
    return weights / weights.mean()


def _only_script(items: pa.Table) -> Array:
    """The script of an item without a Latin name; for any other item, Latin."""
    return lists.reduce_rows(
        np.minimum, scripts_of(lists.whole(items["names"]).flatten()), lists.lengths(items["names"]), 0
    )
