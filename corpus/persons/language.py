"""A language's word lists: which classes a word is in, and the standard form under which it is compared."""

import re
import string
import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, ValidationError
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from records import lists
from records.lists import Array
from records.names import Tokens, fold
from runtime.decoding import decoded
from runtime.errors import CatalinkError, explained
from runtime.files import read_whole

DATA = Path(__file__).parent / "data"
LANGUAGES = {"en": "english", "de": "german"}
FIELDS = ("forename", "article", "surname", "provenance", "title", "role", "regnal_number")
LARGEST_FILE = 5 << 20

_LISTS_OF_FIELD = {"forename": ["FORENAME"], "title": ["TITLE", "RANK"], "role": ["ROLE", "OFFICE", "KIN"]}
_SHORT_WORD = 5  # letters
_MOST_MISSPELT = 30_000
_SAMPLED_DOCUMENTS, _SAMPLED_CHARACTERS = 200, 2000


class _Declared(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lower_case_names: bool = False
    before_surnames: list[str] = []
    respellings: list[tuple[str, str]] = []
    endings: list[str] = []
    name_endings: list[str] = []
    exact: dict[str, str] = {}
    respelt: dict[str, str] = {}


def read_source(path: Path) -> str:
    """Of word lists or a grammar."""
    return decoded(read_whole(path, LARGEST_FILE), path)


def plain(words: pa.Array) -> pa.Array:
    """In lower-case ASCII, with nothing between the letters."""
    return pc.replace_substring(fold(words), " ", "")


class Language:
    def __init__(self, name: str) -> None:
        """`name` is a shipped language, or the path of word lists that have their grammar beside them."""
        shipped = LANGUAGES.get(name.lower(), name.lower())
        self.path = (
            DATA / f"{shipped}.toml"
            if shipped in LANGUAGES.values()
            else Path(f"{name.removesuffix('.lark').removesuffix('.toml')}.toml")
        )
        if not self.path.is_file():
            raise CatalinkError(f"unknown language {name!r}; give {', '.join(LANGUAGES)} or a file of word lists")
        with explained(f"cannot read {self.path}", ValueError, RecursionError):
            content = tomllib.loads(read_source(self.path))
        try:
            self.declared = _Declared(**content)
        except ValidationError as error:
            first = error.errors()[0]
            raise CatalinkError(f"cannot read {self.path}: {first['loc'][0]}: {first['msg']}") from error

    @staticmethod
    def of_texts(texts: Sequence[str]) -> "Language":
        """The shipped language whose common words make up most of a sample."""
        sample = " ".join(text[:_SAMPLED_CHARACTERS] for text in texts[:: len(texts) // _SAMPLED_DOCUMENTS + 1])
        words = pd.Series(re.findall(r"\w+", sample.lower()))
        return max(map(Language, LANGUAGES), key=lambda each: words.isin(each.words_of("COMMON")).sum())

    def words_of(self, name: str) -> list[str]:
        return self.declared.respelt.get(name, "").replace("=", " ").split()

    def as_listed(self, name: str, plain_words: pa.Array) -> Array:
        """Which words are on a respelt list letter for letter."""
        return among(plain_words, plain(pa.array(self.words_of(name), pa.string())))

    def respell(self, words: pa.Array) -> pa.Array:
        """Of plain words."""
        for old, new in self.declared.respellings:
            with explained(f"cannot use the respelling {old!r} in {self.path}", pa.ArrowInvalid):
                words = pc.replace_substring_regex(words, old, new)
        for letter in string.ascii_lowercase:
            words = pc.replace_substring(words, letter * 2, letter)
        return words

    def listed(self, plain_words: pa.Array, respelt: pa.Array) -> dict[str, Array]:
        """For each list, which of the words are on it."""
        found = {
            name: among(plain_words, plain(pa.array(words.split(), pa.string())))
            for name, words in self.declared.exact.items()
        }
        for name, forms in self.forms.items():
            found[name] = among(respelt, pa.array(forms, pa.string()))
            tails = [word for word in self.words_of(name) if word.startswith("*")]
            for tail in self._inflected(tails, self.declared.endings):
                found[name] |= lists.to_numpy(pc.ends_with(respelt, tail))
        return found

    @cached_property
    def forms(self) -> dict[str, dict[str, str]]:
        """For each respelt list, every form of its words and the word that it stands for."""
        forms = {}
        for name, text in self.declared.respelt.items():
            words, heads = [], []
            for line in text.splitlines():
                on_line = line.replace("=", " ").split()
                words += on_line
                heads += on_line[:1] * len(on_line) if "=" in line else on_line
            endings = self.declared.endings
            if name == "COMMON":  # A short word with an ending is too often a name.
                words = heads = words + [word + end for word in words if len(word) > _SHORT_WORD for end in endings]
                endings = []
            standard = plain(pa.array(heads, pa.string())).to_pylist() * (len(endings) + 1)
            # Reversed, so that a word as it is listed wins over another word's inflection.
            forms[name] = dict(reversed(list(zip(self._inflected(words, endings), standard, strict=True))))
        return forms

    def _inflected(self, words: list[str], endings: list[str]) -> list[str]:
        stems = plain(pa.array([word.lstrip("*") for word in words], pa.string())).to_pylist()
        inflected = [stem + ending for ending in ["", *endings] for stem in stems]
        return self.respell(pa.array(inflected, pa.string())).to_pylist()

    def misspelt_forenames(self, respelt: list[str]) -> dict[str, str]:
        """Words one letter away from a forename, as a scribe or OCR leaves it. Of very many, the first are tried."""
        tried = [word for word in respelt if len(word) > _SHORT_WORD][:_MOST_MISSPELT]
        forenames = self._inflected(self.words_of("FORENAME"), self.declared.endings[:1])
        edits = cdist(tried, forenames, scorer=Levenshtein.distance, score_cutoff=1, dtype=np.int8)
        near = np.flatnonzero((edits <= 1).any(axis=1))
        return {tried[at]: self.forms["FORENAME"][forenames[edits[at].argmin()]] for at in near}

    def standard(self, field: str, values: Sequence[str]) -> Array:
        """So "Hannsen" is compared as "johann", and "Würffels" as "Würfel" is. Missing values are empty."""
        position, distinct = pd.factorize(np.asarray(values, object))
        tokens = Tokens.of(pc.utf8_split_whitespace(pa.array(distinct, pa.string())))
        words = plain(tokens.vocabulary)
        if field in _LISTS_OF_FIELD:
            heads = {form: head for name in _LISTS_OF_FIELD[field] for form, head in self.forms.get(name, {}).items()}
            respelt = self.respell(words).to_pylist()
            if field == "forename":
                heads |= self.misspelt_forenames([word for word in respelt if word not in heads])
            words = pa.array([heads.get(word, word) for word in respelt], pa.string())
        elif field == "article":
            articles = self.declared.exact.get("THE", "").split()
            words = pa.array([articles[0] if word in articles else word for word in words.to_pylist()], pa.string())
        elif field != "regnal_number":
            endings = "|".join(map(re.escape, self.declared.name_endings))
            words = pc.replace_substring_regex(self.respell(words), f"^(....+?)(?:{endings})$", r"\1")
        return lists.to_numpy(Tokens(words, tokens.codes, tokens.sizes).joined())[position]

    def records(self, mentions: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({field: self.standard(field, mentions[field]) for field in FIELDS})


def among(words: pa.Array, listed: pa.Array) -> Array:
    return lists.to_numpy(pc.is_in(words, listed)).copy()
