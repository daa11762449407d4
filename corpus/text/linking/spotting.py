"""Choosing, among the dictionary's names in a text, those that are likely to be people, organisations or places."""

import re

import numpy as np
import pyarrow as pa

from corpus.text.linking.counts import Counts
from corpus.text.linking.matches import matches_in, runs_among
from corpus.text.linking.short_forms import sure_short_forms
from corpus.text.mentions import Mention
from records.sorted_keys import find, pick
from records.text_keys import name_keys, tokens_of, words_of
from store.anchors import OTHER_TYPE, TYPES

LEAST_LINK_PROBABILITY = 0.05

_MOST_LOWER_CASE = 0.3  # of the links to a page without a type; above it, the page is about a common noun
_FEWEST_WORDS = 20_000  # A smaller vocabulary lacks too many ordinary words to tell a first name from one.
_CAPITALISE_NOUNS = ("de", "lb")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|[\f\u2029]")


def spot(text: str, counts: Counts) -> list[Mention]:
    """Of two names that overlap the longer wins. `score` is the link probability."""
    line = _Line(text, counts)
    found = matches_in(line.tokens, counts)
    types = counts.dictionary["types"][found.pages]
    is_common = counts.lower_case_share(found.pages) > _MOST_LOWER_CASE
    is_common |= (found.firsts == found.lasts) & line.is_ordinary[found.firsts]
    likely = np.flatnonzero((found.link_probabilities >= LEAST_LINK_PROBABILITY) & ~(is_common & (types == 0)))
    likely = likely[np.lexsort((-found.link_probabilities[likely], (found.firsts - found.lasts)[likely]))]
    columns = (column[likely].tolist() for column in (found.firsts, found.lasts, types, found.link_probabilities))
    taken = [match for match in zip(*columns, strict=True) if line.take(*match[:3])]

    spotted = []
    forms: dict[str, tuple[float, int]] = {}
    for first, last, kind, score in taken:
        # A film's title is no mention, and neither is a name within it.
        if kind != OTHER_TYPE and line.stands_alone(first, last):
            spotted.append(line.mention(first, last, score))
            forms.update(dict.fromkeys(sure_short_forms(spotted[-1].text, TYPES[kind]), (score, kind)))
    keys = name_keys(pa.array(list(forms), pa.string()))[0]
    full_names, order = list(forms.items()), np.argsort(keys)
    for first, last, row in runs_among(line.tokens, keys[order]).T[::-1].tolist():  # The longest come first.
        form, (score, kind) = full_names[order[row]]
        if not kind and line.is_ordinary[first] and not form.isupper():  # "House" need not be the White House.
            continue
        if line.stands_alone(first, last, is_short_form=True) and line.take(first, last, TYPES.index("PER")):
            spotted.append(line.mention(first, last, score))
    return sorted(spotted, key=lambda mention: mention.start)


class _Line:
    """The text's tokens, and which of them a name has taken."""

    def __init__(self, text: str, counts: Counts) -> None:
        self.tokens, self._text = tokens_of(text), text
        self._starts, self._ends = self.tokens.starts.tolist(), self.tokens.ends.tolist()
        self._is_taken = bytearray(len(self._starts))
        self._trusts_capitals = counts.dictionary.language not in _CAPITALISE_NOUNS
        vocabulary, spread = counts.dictionary["vocabulary"], counts.dictionary["vocabulary_pages"]
        spellings = self.tokens.keys, tokens_of(text, loose=True).keys
        written, lower = (pick(spread, find(vocabulary, words_of(keys))) for keys in spellings)
        # Wikipedia has these in lower case on more pages than as they are written here.
        self.is_ordinary = lower > written
        # "Meanwhile" mostly begins a sentence, but unlike "Michelle" it is sometimes in lower case.
        self._is_word, self._knows_words = 10 * lower > written, len(vocabulary) >= _FEWEST_WORDS

    def mention(self, first: int, last: int, score: float) -> Mention:
        start, end = self._starts[first], self._ends[last]
        return Mention(start, end, self._text[start:end], score=score)

    def take(self, first: int, last: int, kind: int) -> bool:
        if any(self._is_taken[first : last + 1]):
            return False
        if not _may_be_name(self._text[self._starts[first] : self._ends[last]], kind):
            return False
        self._is_taken[first : last + 1] = b"\1" * (last + 1 - first)
        return True

    def stands_alone(self, first: int, last: int, is_short_form: bool = False) -> bool:
        """A capitalised word beside it shows a longer name that the dictionary lacks, like "Paris Hilton"."""
        if not self._trusts_capitals:
            return True
        if self._adjoins(last) and self._is_free_capital(last + 1):
            return False
        before = first - 1
        if first < last or not self._adjoins(before) or not self._is_free_capital(before) or self.is_ordinary[before]:
            return True
        # The first word of a sentence has a capital anyway. But "Mary Lincoln" must not be taken for Abraham.
        continues_sentence = self._adjoins(before - 1) and self._text[self._starts[before - 1]] not in ".!?:"
        return not continues_sentence and (self._is_word[before] or not (self._knows_words or is_short_form))

    def _adjoins(self, token: int) -> bool:
        """Whether one space parts it from the next."""
        return 0 <= token < len(self._starts) - 1 and self._text[self._ends[token] : self._starts[token + 1]] == " "

    def _is_free_capital(self, token: int) -> bool:
        word = self._text[self._starts[token] : self._ends[token]]
        return word[0].isupper() and word != "I" and not self._is_taken[token]


def _may_be_name(written: str, kind: int) -> bool:
    if sum(map(str.isalpha, written)) < (1 if kind else 2) or written.islower() or _PARAGRAPH_BREAK.search(written):
        return False
    words = written.split()
    # "Political philosophy" is a common noun that begins a sentence, and "in Germany" is more than a name.
    return (kind > 0 or not words[-1].islower()) and (TYPES[kind] == "PER" or not words[0].islower())
