"""Cleaning names: folding to lower-case ASCII tokens, the same way for every source."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from anyascii import anyascii

from records import lists
from records.declared import word_list
from records.hashing import text_bytes
from records.lists import Array

LONGEST_NAME = 300  # characters; the rest is not compared

_INVISIBLE = r"[\p{Cf}\p{Cc}\p{Z}\x{FE00}-\x{FE0F}]"
_QUALIFIER = r"(\S)\s+[(（][^()（）]*[)）]\s*$"
_TITLE_PARTS = r"^(?P<head>.+?)(?::|['’]s:?| [-–—]|,? or,|\.\.\.) (?P<tail>.+)"
_SEPARATORS = regex.compile(r"[^\w\p{S}'’ʼ`´&\p{Cf}\p{M}׳״]")
# anyascii spells these as nothing or as a letter that they only look like. A small kana, marked with \0, takes
# the place of the vowel before it: シャ is "sha", not "shiya".
_RESPELT = str.maketrans(
    {"ə": "a", "Ə": "A", "ー": "", "ッ": "", "っ": "", "ا": "a", "ע": "a", "א": "a"}
    | {small: f"\0{small}" for small in "ァィゥェォャュョぁぃぅぇぉゃゅょ"}
)
_BEFORE_SMALL_KANA = regex.compile(r"(?<=sh|ch|j)i\0y?|(?<=[^aeiou ])[aeiou]\0|\0")

_LETTERS = np.full(256, ord(" "), np.uint8)
for _char in "abcdefghijklmnopqrstuvwxyz0123456789":
    _LETTERS[ord(_char)] = _LETTERS[ord(_char.upper())] = ord(_char)


@dataclass(frozen=True)
class Tokens:
    """The tokens of many texts: `codes` points into `vocabulary`, and `sizes` counts each text's."""

    vocabulary: pa.Array
    codes: Array
    sizes: Array

    @classmethod
    def of(cls, token_lists: pa.Array) -> "Tokens":
        encoded = pc.dictionary_encode(lists.whole(token_lists).flatten())
        return cls(encoded.dictionary, lists.to_numpy(encoded.indices), lists.lengths(token_lists))

    @classmethod
    def of_folded(cls, folded: pa.Array) -> "Tokens":
        return cls.of(pc.split_pattern(folded, " "))

    @cached_property
    def owners(self) -> Array:
        return lists.owners_of(self.sizes)

    def keep(self, mask: Array) -> "Tokens":
        return Tokens(self.vocabulary, self.codes[mask], np.bincount(self.owners[mask], minlength=len(self.sizes)))

    def take(self, texts: Array) -> "Tokens":
        sizes = self.sizes[texts]
        return Tokens(self.vocabulary, self.codes[lists.ranges(lists.offsets_of(self.sizes)[texts], sizes)], sizes)

    def are_in(self, words: list[str]) -> Array:
        return lists.to_numpy(pc.is_in(self.vocabulary, pa.array(words, pa.string())))[self.codes]

    def telling(self) -> "Tokens":
        """Without stop words, unless a text has nothing else: "The The" keeps both."""
        telling = ~self.are_in(word_list("stop_words"))
        has_telling = lists.reduce_rows(np.logical_or, telling, self.sizes, False)
        return self.keep(telling | ~has_telling[self.owners])

    def in_order(self) -> "Tokens":
        """Each text's tokens in alphabetical order."""
        by_rank = lists.to_numpy(pc.sort_indices(self.vocabulary)).astype(np.int64)
        ranks = np.empty(len(by_rank), np.int64)
        ranks[by_rank] = np.arange(len(by_rank))
        ordered = np.sort(self.owners << 32 | ranks[self.codes]) & 0xFFFFFFFF
        return Tokens(self.vocabulary, by_rank[ordered], self.sizes)

    def as_lists(self) -> pa.Array:
        return lists.from_sizes(self.vocabulary.take(self.codes), self.sizes)

    def joined(self, separator: str = " ") -> pa.Array:
        return pc.binary_join(self.as_lists(), separator)


def split_words(texts: pa.Array) -> Tokens:
    """Folded words. Each distinct word is folded once, so the vocabulary can hold a folded word twice."""
    words = Tokens.of(pc.ascii_split_whitespace(lists.whole(texts)))
    folded = _fold_words(words.vocabulary)
    counts = lists.lengths(folded)
    sizes = counts[words.codes]
    codes = lists.ranges(lists.offsets_of(counts)[words.codes], sizes)
    return Tokens(folded.flatten(), codes, lists.reduce_rows(np.add, sizes, words.sizes, 0))


def split_names(names: pa.Array) -> Tokens:
    """Like `split_words`, but a name with no letter or digit, such as "!!!", is its own token."""
    names = lists.whole(names)
    if len(names) and pc.max(pc.binary_length(names)).as_py() > LONGEST_NAME:
        names = pc.utf8_slice_codeunits(names, 0, LONGEST_NAME)
    tokens = split_words(names)
    wordless = np.flatnonzero(tokens.sizes == 0)
    symbols = pc.replace_substring_regex(names.take(wordless), _INVISIBLE, "")
    visible = lists.to_numpy(pc.binary_length(symbols)) > 0
    if not visible.any():
        return tokens
    wordless, sizes = wordless[visible], tokens.sizes.copy()
    new_codes = len(tokens.vocabulary) + np.arange(len(wordless))
    codes = np.insert(tokens.codes, lists.offsets_of(sizes)[wordless], new_codes)
    sizes[wordless] = 1
    return Tokens(pa.concat_arrays([tokens.vocabulary, symbols.filter(visible)]), codes, sizes)


def fold(names: pa.Array) -> pa.Array:
    """So "Dvořák, Antonín" becomes "dvorak antonin". Empty only for a name with nothing visible in it."""
    return split_names(names).joined()


def without_qualifier(names: pa.Array) -> pa.Array:
    """Both "Cream (2)" and "Cream (band)" become "Cream"."""
    names = lists.whole(names)
    qualified = pc.or_(pc.ends_with(names, ")"), pc.ends_with(names, "）"))
    return lists.apply_where(lambda few: pc.replace_substring_regex(few, _QUALIFIER, r"\1"), names, qualified)


def title_parts(titles: pa.Array) -> tuple[pa.Array, pa.Array]:
    """What stands before and after the first break of "X-Men: Dark Phoenix" or "Disney's The Kid"; else nulls."""
    parts = pc.extract_regex(titles, _TITLE_PARTS)
    return pc.struct_field(parts, "head"), pc.struct_field(parts, "tail")


def as_written(names: pa.Array) -> pa.Array:
    """Without case, spacing or invisible marks. 王伟 and 王薇 fold alike, but differ here."""
    composed = lists.map_where(_composed, names, pc.invert(pc.string_is_ascii(names)))
    return pc.replace_substring_regex(pc.utf8_lower(composed), _INVISIBLE, "")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=200_000)
def _to_ascii(word: str) -> str:
    spelt = anyascii(_SEPARATORS.sub(" ", unicodedata.normalize("NFC", word)).translate(_RESPELT))
    return _BEFORE_SMALL_KANA.sub("", spelt) if "\0" in spelt else spelt


def _spelt_plainly(words: pa.Array) -> pa.Array:
    words = lists.map_where(_to_ascii, words, pc.invert(pc.string_is_ascii(words)))
    for old, new in (("'", ""), ("`", ""), ("&", " and ")):
        words = pc.replace_substring(words, old, new)
    return words


def _fold_words(words: pa.Array) -> pa.Array:
    """For each word, the list of its folded parts."""
    plain = lists.apply_where(_spelt_plainly, words, pc.invert(pc.ascii_is_alnum(words)))
    data, offsets = text_bytes(plain)
    parts = pc.ascii_split_whitespace(texts_from(_LETTERS[data], offsets))
    return lists.keep(parts, lists.to_numpy(pc.binary_length(parts.flatten())) > 0)


def texts_from(data: Array, offsets: Array) -> pa.Array:
    """The reverse of `text_bytes`."""
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data))
