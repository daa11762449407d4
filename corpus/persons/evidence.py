"""The default linker: names, dates and the people mentioned together, each with a weight and none with a veto."""

import tomllib
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from corpus.persons.coreference import names_of, persons_within_documents
from corpus.persons.language import DATA
from corpus.persons.pairs import Scored, codes_of, counted, pairs_sharing, shared
from linker.blocking.candidates import Candidates
from linker.features.names import Names, plain_names
from records import lists
from records.lists import Array
from records.sounds import skeletons

THRESHOLD = -1.0  # log-odds

_WITHIN_DOCUMENT = 4.0  # log-odds
_MOST_PAIRS = 500_000  # for each key
_NAMES_AT_ONCE = 50_000
_COMPANY = 100  # persons in a row; a longer document counts as several
_GENERATION = 25  # years


class Evidence:
    """Compares the persons of different documents. `groups` gives each mention's person within its document."""

    def __init__(self, records: pd.DataFrame, entries: Array, years: Array, context: Array | None = None) -> None:
        """All four have a row for each mention."""
        self.groups = persons_within_documents(entries, records)
        firsts = np.unique(self.groups, return_index=True)[1]
        self._records, self._count = records, len(firsts)
        self._entries, self._years = entries[firsts], years[firsts]
        self._context = None if context is None else context[firsts]
        self._persons = records.where(records != "").groupby(self.groups).first().fillna("")
        self._names = names_of(self._persons).to_numpy(object)
        self._forenames = self._persons["forename"].to_numpy(object)
        self._sounds = lists.to_numpy(skeletons(pa.array(self._names, pa.string())))
        # "Anna, his wife" has no name but that of the man who stands before her.
        before = pd.Series(self._sounds).where(self._names != "").groupby(self._entries).ffill(limit=2)
        self._kin = np.where(self._names == "", before.fillna(""), "")
        self.pairs = self._candidates()

    def scored(self) -> Scored:
        weights = tomllib.loads((DATA / "weights.toml").read_text(encoding="utf-8"))
        scores = np.zeros(len(self.pairs.item))
        for name, values in self.features():
            scores += weights[name] * values
        return Scored(self.groups, np.full(self._count, _WITHIN_DOCUMENT), self.pairs, scores)

    def _candidates(self) -> Candidates:
        def with_forename(values: Array) -> Array:
            return codes_of(np.where((values != "") & (self._forenames != ""), self._forenames + " " + values, ""))

        sounds = pd.Series(self._sounds).str
        titles = self._persons["title"].where(self._persons["surname"] == "", "")
        seconds = sounds[:2], sounds[-3:], self._persons["provenance"], titles, self._persons["regnal_number"]
        keys = [codes_of(self._sounds), with_forename(self._kin), *(with_forename(each.to_numpy()) for each in seconds)]
        order = np.lexsort((self._years, codes_of(self._names), codes_of(self._forenames)))
        return pairs_sharing(keys, order, _MOST_PAIRS)

    def features(self) -> Iterator[tuple[str, Array]]:
        """Each has a value for each pair."""
        ours, theirs = self.pairs.item, self.pairs.row
        yield "bias", np.ones(len(ours))
        yield from self._name_features()
        numbers = self._agreement(self._persons["regnal_number"].to_numpy())
        yield from zip(("same_regnal_number", "other_regnal_number"), numbers, strict=True)
        titles, roles = self._words_held("title"), self._words_held("role")
        yield "shared_title", np.sqrt(self._shared_rarity(titles))
        yield "shared_role", np.sqrt(self._shared_rarity(roles))
        # Kings and dukes go without a surname, and their title does its work.
        unnamed = (self._persons["surname"] == "").to_numpy()
        in_place_of_surname = (titles.T @ unnamed.astype(float)) / (titles.sum(axis=0) + 2)
        telling = shared(titles.multiply(in_place_of_surname**2).tocsr(), titles, self.pairs).clip(max=1)
        yield "title_in_place_of_surname", telling * (unnamed[ours] & unnamed[theirs])
        gap = np.nan_to_num(np.abs(self._years[ours] - self._years[theirs]), nan=5)
        yield "generations_apart", (gap / _GENERATION).clip(max=4)
        yield from zip(("same_kin", "other_kin"), self._agreement(self._kin), strict=True)
        yield "shared_company", np.log1p(self._shared_company())
        if self._context is not None:
            yield "shared_context", np.sqrt(self._shared_rarity(sparse.csr_array(self._context * 1.0)))

    def _words_held(self, field: str) -> sparse.csr_array:
        words = self._records[field].str.split().explode().fillna("")
        return counted(self.groups[words.index], codes_of(words.to_numpy()), self._count).sign()

    def _name_features(self) -> Iterator[tuple[str, Array]]:
        ours, theirs = self.pairs.item, self.pairs.row
        same_forename, other_forename = self._agreement(self._forenames)
        same_name, other_name = self._agreement(self._names)
        named = same_name | other_name
        spelling, sound, start = _likeness(self._names, self.pairs, named)
        alike = ((spelling - 0.5) * 2).clip(0)
        yield "other_forename", other_forename
        yield "alike_forename", ((_likeness(self._forenames, self.pairs, other_forename)[0] - 0.5) * 2).clip(0)
        yield "rare_forename", same_forename * _rarity(self._forenames)[ours]
        yield "both_named", named
        yield "name_sound", sound
        yield "name_start", start
        yield "alike_name", alike
        # A name that goes with one forename only is likely one person's.
        known = pd.DataFrame({"sound": self._sounds, "forename": self._forenames}).assign(has=self._forenames != "")
        share = known.groupby(["sound", "forename"])["has"].transform("sum").to_numpy()
        with_any = known.groupby("sound")["has"].transform("sum").to_numpy()
        share = np.where(with_any > 0, share / with_any.clip(1), 1)
        usual = np.maximum(share[ours], share[theirs]) * alike
        yield "usual_forename", usual * same_forename
        yield "usual_forename_left_out", usual * ~(same_forename | other_forename)

    def _agreement(self, values: Array) -> tuple[Array, Array]:
        codes = codes_of(values)
        ours, theirs = codes[self.pairs.item], codes[self.pairs.row]
        known = (ours >= 0) & (theirs >= 0)
        return known & (ours == theirs), known & (ours != theirs)

    def _shared_rarity(self, held: sparse.csr_array) -> Array:
        held = held.sign()
        rarity = np.log((self._count + 1) / held.sum(axis=0).clip(1))
        return shared(held.multiply(rarity).tocsr(), held, self.pairs)

    def _shared_company(self) -> Array:
        """How rare the other names are that both documents have."""
        stretch = pd.Series(self._entries).groupby(self._entries).cumcount().to_numpy() // _COMPANY
        company = pd.factorize(self._entries.astype(np.int64) << 32 | stretch)[0]
        names = codes_of(np.where(self._sounds != "", self._forenames + " " + self._sounds, ""))
        held = counted(company, names, company.max() + 1).sign()
        weights = 1 / np.sqrt(held.sum(axis=0).clip(1))
        position, distinct = pd.factorize(Candidates(company[self.pairs.item], company[self.pairs.row]).codes())
        both = shared(held.multiply(weights).tocsr(), held, Candidates.from_codes(distinct))[position]
        ours, theirs = names[self.pairs.item], names[self.pairs.row]
        own = weights[ours] * ((ours >= 0) & (ours == theirs))
        return (both - own).clip(0) * (company[self.pairs.item] != company[self.pairs.row])


def _rarity(values: Array) -> Array:
    codes = pd.factorize(values)[0]
    return np.log(len(codes) / np.bincount(codes))[codes]


def _likeness(values: Array, pairs: Candidates, wanted: Array) -> Array:
    """The name comparer's view of spelling, sound and beginning. 0 where it is not wanted."""
    codes, distinct = pd.factorize(values)
    position, compared = pd.factorize(Candidates(codes[pairs.item[wanted]], codes[pairs.row[wanted]]).codes())
    texts, comparer = pa.array(distinct, pa.string()), Names(lambda tokens: np.ones(len(tokens)))

    measures = np.zeros((3, len(compared)))
    for start in range(0, len(compared), _NAMES_AT_ONCE):
        batch = Candidates.from_codes(compared[start : start + _NAMES_AT_ONCE])
        ours, theirs = texts.take(batch.item), texts.take(batch.row)
        found = comparer.measure(plain_names(ours, ours), plain_names(theirs, theirs))
        measures[:, start : start + _NAMES_AT_ONCE] = [
            found[key] for key in ("name_unspaced", "name_sound", "name_start")
        ]
    likeness = np.zeros((3, len(wanted)), np.float32)
    likeness[:, wanted] = measures[:, position]
    return likeness
