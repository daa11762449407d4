"""A trained tagger, and its file in the workspace. Importing this loads neither TensorFlow nor an encoder."""

import json
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from corpus.text.mentions import Mention
from corpus.text.tagging.conll import Sentence
from corpus.text.tagging.features import Encoded, Features
from corpus.text.tagging.passages import Passage, of_sentence, of_text
from records.lists import Array
from runtime.errors import CatalinkError
from store.anchors import language_code
from store.model_files import loading, read_model, write_model

FORMAT = 1

_LIBRARIES = ("keras", "tensorflow", "ctranslate2", "huggingface_hub", "rjieba", "safetensors", "tokenizers")
_KINDS = {"encoder": "corpus.text.tagging.encoder:Encoder", "glove": "corpus.text.tagging.glove:WordVectors"}
_PASSAGES_AT_ONCE = 500


class Pretrained(Protocol):
    width: int

    def vectors(self, sentences: Sequence[Sequence[str]], advance: Callable[[float], None] | None = None) -> Array: ...


@dataclass(frozen=True)
class Design:
    types: list[str]
    vocabularies: dict[str, list[str]]
    pretrained: str | None  # the kind: "encoder" or "glove"


class Tagger:
    """Threads may share one."""

    def __init__(self, design: Design, pretrained_files: Mapping[str, bytes]) -> None:
        from corpus.text.tagging.network import Network

        self.design, self._features = design, Features(design.vocabularies)
        self._pretrained: Pretrained | None = None
        if design.pretrained:
            self._pretrained = pkgutil.resolve_name(_KINDS[design.pretrained])(pretrained_files)
        self.network = Network(design.vocabularies, design.types, self._pretrained.width if self._pretrained else 0)

    def mentions(self, text: str) -> list[Mention]:
        """The typed mentions in raw text, in order. `score` is the tagger's confidence."""
        return [mention for found in self._found(of_text(text)) for mention in found]

    def tag(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        """The mentions in each sentence's `text`. Neither its tags nor its tokens are looked at."""
        parts = [list(of_sentence(sentence)) for sentence in sentences]
        found = self._found([passage for passages in parts for passage in passages])
        return [[mention for _ in passages for mention in next(found)] for passages in parts]

    def encoded(self, passages: Sequence[Passage], advance: Callable[[float], None] | None = None) -> Encoded:
        forms = [passage.forms for passage in passages]
        arrays = self._features.arrays(passages, forms)
        if self._pretrained:
            arrays["vectors"] = self._pretrained.vectors(forms, advance)
        return Encoded(arrays, np.array([len(each) for each in forms]))

    def decoded(self, passages: Sequence[Passage], encoded: Encoded) -> Iterator[list[Mention]]:
        for passage, spans in zip(passages, self.network.spans(encoded), strict=True):
            yield [passage.mention(span, score) for span, score in spans]

    def _found(self, passages: Sequence[Passage]) -> Iterator[list[Mention]]:
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            some = passages[start : start + _PASSAGES_AT_ONCE]
            yield from self.decoded(some, self.encoded(some))


def require_libraries() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise CatalinkError("the tagger needs Keras and other libraries: run `pip install 'catalink[text]'`")


def tagger_file(home: Path, language: str) -> Path:
    return home / "taggers" / f"{language_code(language)}.skops"


def save_tagger(tagger: Tagger, pretrained_files: Mapping[str, bytes], path: Path) -> None:
    contents = {
        "format": FORMAT,
        "design": json.dumps(asdict(tagger.design)),  # skops is slow on long lists of words.
        "weights": [weight.numpy() for weight in tagger.network.weights],
        "pretrained": {name: np.frombuffer(content, np.uint8) for name, content in pretrained_files.items()},
    }
    write_model(path, contents, packed=False)


def load_tagger(home: Path, language: str) -> Tagger | None:
    """None if none was trained for the language in that workspace."""
    if not (path := tagger_file(home, language)).exists():
        return None
    require_libraries()
    with loading(path, f"run `catalink text train --language {language}` again"):
        stored = read_model(path, trusted=[])
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}, and this catalink reads format {FORMAT}")
        files = {name: content.tobytes() for name, content in stored.pop("pretrained").items()}
        tagger = Tagger(Design(**json.loads(stored["design"])), files)
        tagger.network.set_weights(stored["weights"])
        tagger.mentions("Ready.")  # TensorFlow and the segmenter do a second's work on first use.
    return tagger
