"""Profiles: records cleaned for blocking and comparing, the same way for items and for a catalog's records."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.features import sets
from records import identifiers, lists, schema, urls
from records.catalogs import Entity
from records.hashing import hash_texts
from records.lifetimes import lifetimes
from records.lists import Array
from records.names import as_written, fold, split_words, title_parts, without_qualifier
from records.readings import readings
from records.scripts import HAN, HANGUL, SCRIPTS, script_counts, scripts_of
from records.trades import described_trades, stated_trades

MOST_NAMES = 100
LONGEST_DESCRIPTION = 500  # characters

_GENDERS = pa.array(["female", "male", "other"])
_KINDS = pa.array(["person", "band", "work"])
_PLACES = ("birth_places", "death_places", "places")


class Cleaner:
    """`fields` are those that the catalog fills: what it has nothing to compare with is not cleaned."""

    def __init__(self, entity: Entity, fields: set[str], subclasses: pa.Table) -> None:
        self.entity, self._fields = entity, fields
        self._parents: dict[str, list[str]] = defaultdict(list)
        for child, parent in zip(subclasses["child"].to_pylist(), subclasses["parent"].to_pylist(), strict=True):
            self._parents[child].append(parent)
        self._known_ancestors: dict[str, list[str]] = {}

    def profile(self, records: pa.Table) -> pa.Table:
        records = schema.complete(records).combine_chunks()
        titles = _mapped(urls.wikipedia_titles, records["urls"])
        descriptions = _mapped(_shortened, records["descriptions"])
        # A title's qualifier, as in "Heat (1995 film)", says what a description says.
        described = lists.concatenate(descriptions, _mapped(_qualifier, titles))
        life = lifetimes(records["born"], records["died"], described, are_works=self.entity.kind == "work")
        names = _names(lists.concatenate(records["names"], titles), records["names"])
        columns = {
            "id": records["id"],
            **names,
            **self._titles(records, names["names"]),
            "born": life.born,
            "died": life.died,
            "impossible_date": life.impossible,
            "gender": _code(records["gender"], _GENDERS),
            "kind": _code(records["kind"], _KINDS),
            "type": _type_codes(records["extras"]),
            "namesake": lists.lengths(lists.tagged(records["extras"], schema.NAMESAKE)) > 0,
            **self._occupations(records["occupations"], described),
            **self._references(records),
            "places": sets.of_texts(_mapped(_folded, self._comparable(records, *_PLACES))),
            "genre_words": _words(self._comparable(records, "genres")),
            "description_words": _words(_mapped(_shortened, self._comparable(records, "descriptions"))),
            "related": sets.of_texts(records["related"]),
            **{name: lists.to_numpy(records[name]) for name in ("latitude", "longitude")},
        }
        return pa.table(columns)

    def references(self, records: pa.Table) -> tuple[pa.Array, pa.Array]:
        """URLs, and identifiers elsewhere. Any in this collection or in Wikidata would give the answer away."""
        own = f"{self.entity.collection.property}:"
        addresses = lists.whole(records["urls"]).flatten()
        meant = identifiers.from_urls(addresses)
        gives_away = pc.or_(pc.starts_with(meant, own).fill_null(False), urls.wikidata_items(addresses).is_valid())
        stated = lists.map_values(identifiers.cleaned, records["identifiers"])
        found = lists.concatenate(stated, lists.replace_values(records["urls"], meant))
        others = lists.keep(found, pc.invert(pc.starts_with(found.flatten(), own)))
        return lists.keep(records["urls"], pc.invert(gives_away)), others

    def _titles(self, records: pa.Table, folded: pa.Array) -> dict[str, pa.Array]:
        if self.entity.kind != "work":
            return {
                "titles": _blank(records),
                **dict.fromkeys(["title_heads", "title_tails"], sets.empty(len(records))),
            }
        stated = lists.whole(records["names"])
        heads, tails = (lists.replace_values(stated, _folded(part)) for part in title_parts(stated.flatten()))
        return {"titles": folded, "title_heads": sets.of_texts(heads), "title_tails": sets.of_texts(tails)}

    def _references(self, records: pa.Table) -> dict[str, pa.Array]:
        if _is_empty(self._comparable(records, "urls", "identifiers")):
            return dict.fromkeys(["urls", "url_words", "identifiers", "properties"], sets.empty(len(records)))
        addresses, found = self.references(records)
        properties = lists.replace_values(found, lists.firsts(pc.split_pattern(found.flatten(), ":", max_splits=1)))
        return {
            "urls": sets.of_texts(lists.map_values(urls.canonical, addresses)),
            "url_words": sets.of_tokens(urls.url_words(addresses.flatten()), lists.lengths(addresses)),
            "identifiers": sets.of_texts(found),
            "properties": sets.of_texts(properties),
        }

    def _occupations(self, stated: pa.Array, descriptions: pa.Array) -> dict[str, pa.Array | Array]:
        widened, main = (
            self._with_ancestors(stated),
            self._with_ancestors(lists.singletons(lists.firsts(stated))),
        )
        return {
            "occupations": sets.of_texts(stated),
            "wider_occupations": sets.of_texts(widened),
            "trades": stated_trades(widened),
            "main_trades": stated_trades(main),
            "described_trades": np.zeros(len(stated), np.int64)
            if _is_empty(descriptions)
            else described_trades(descriptions),
        }

    def _with_ancestors(self, occupations: pa.Array) -> pa.Array:
        def ancestors(qids: pa.Array) -> pa.Array:
            return pa.array([self._ancestors(qid) for qid in qids.to_pylist()], schema.TEXTS)

        if not self._parents:
            return occupations
        return lists.expand(occupations, lists.on_distinct(ancestors, lists.whole(occupations).flatten()))

    def _ancestors(self, qid: str) -> list[str]:
        if qid not in self._known_ancestors:
            found, waiting = {qid}, [qid]
            while waiting:
                new = set(self._parents.get(waiting.pop(), ())) - found
                found |= new
                waiting += new
            self._known_ancestors[qid] = sorted(found)
        return self._known_ancestors[qid]

    def _comparable(self, records: pa.Table, *fields: str) -> pa.Array:
        if not self._fields.intersection(fields):
            return _blank(records)
        return lists.concatenate(*(records[field] for field in fields))


def folded_names(spellings: pa.Array, read_aloud: Array) -> tuple[pa.Array, pa.Array]:
    """Distinct folded names, the Latin ones first, and their scripts. Rows to `read_aloud` gain their readings."""
    values, owners = lists.flatten(spellings)
    values = without_qualifier(values)
    scripts = scripts_of(values)
    unspaced = np.flatnonzero(read_aloud[owners] & np.isin(scripts, [SCRIPTS.index(HAN), SCRIPTS.index(HANGUL)]))
    read = [
        (text, SCRIPTS.index(script), owners[at])
        for at, name in zip(unspaced, values.take(unspaced).to_pylist(), strict=True)
        for text, script in readings(name, SCRIPTS[scripts[at]])
    ]
    if read:
        texts, read_in, read_by = zip(*read, strict=True)
        values = pa.concat_arrays([values, pa.array(texts)])
        scripts, owners = np.append(scripts, np.array(read_in, np.int8)), np.append(owners, read_by)
    folded = fold(values)
    order = np.argsort(owners * 2 + (scripts > 0), kind="stable")
    order = order[lists.to_numpy(pc.binary_length(folded))[order] > 0]
    order = order[lists.first_appearances(folded.take(order), owners[order])]
    order = order[lists.ranks_of(np.bincount(owners[order], minlength=len(spellings))) < MOST_NAMES]
    names, of_names = (
        lists.group(each.take(order), owners[order], len(spellings)) for each in (folded, pa.array(scripts))
    )
    return names, of_names


def lacks_latin_name(scripts: pa.Array) -> Array:
    """For a profile's `scripts`, in which Latin comes first."""
    return lists.to_numpy(lists.firsts(scripts).fill_null(0)) > 0


def _names(spellings: pa.Array, stated: pa.Array) -> dict[str, pa.Array]:
    names, scripts = folded_names(spellings, read_aloud=script_counts(spellings)[0] == 0)
    written = lists.map_values(as_written, stated)
    visible = lists.keep(written, pc.not_equal(written.flatten(), ""))
    return {"names": names, "scripts": scripts, "written_names": sets.of_texts(visible)}


def _blank(records: pa.Table) -> pa.Array:
    return lists.from_sizes(pa.array([], pa.string()), np.zeros(len(records), np.int64))


def _is_empty(column: pa.Array) -> bool:
    """A kernel takes its time to start even so, which counts where a request has few records."""
    return not len(lists.whole(column).flatten())


def _mapped(function: lists.Kernel, texts: pa.Array) -> pa.Array:
    return lists.whole(texts) if _is_empty(texts) else lists.map_values(function, texts)


def _shortened(texts: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, 0, LONGEST_DESCRIPTION)


def _qualifier(titles: pa.Array) -> pa.Array:
    return pc.struct_field(pc.extract_regex(titles, r" \((?P<qualifier>[^()]+)\)$"), 0)


def _folded(texts: pa.Array) -> pa.Array:
    folded = lists.on_distinct(fold, texts)
    return pc.if_else(pc.equal(folded, ""), None, folded)


def _words(texts: pa.Array) -> pa.Array:
    if _is_empty(texts):
        return sets.empty(len(texts))
    return sets.of_tokens(split_words(texts.flatten()).telling(), lists.lengths(texts))


def _code(values: pa.ChunkedArray, known: pa.Array) -> Array:
    """0 where the value is missing or unknown."""
    return lists.to_numpy(pc.index_in(values, known).fill_null(-1)).astype(np.int8) + 1


def _type_codes(extras: pa.Array) -> Array:
    """A number that stands for the catalog's type, and that a 32-bit float holds exactly; 0 for none."""
    if _is_empty(extras):
        return np.zeros(len(extras), np.int32)
    types = lists.firsts(lists.tagged(extras, schema.TYPE))
    return np.where(lists.to_numpy(types.is_valid()), hash_texts(types.fill_null("")) >> 44, 0).astype(np.int32)
