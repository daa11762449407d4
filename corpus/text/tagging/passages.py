"""What the network reads at once: a sentence, or a part of a very long one, in the splitter's tokens."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from corpus.text.mentions import Mention
from corpus.text.tagging.conll import Sentence
from corpus.text.tagging.tags import Span
from corpus.text.tagging.tokens import Token, cut, split_sentences, split_tokens

_LONGEST_FORM = 60
_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), ord("?"))  # JSON can carry half a pair.
# Training files and the encoders' vocabularies mostly have the plain signs.
_PLAIN_SIGNS = str.maketrans("‘’“”„‐‑–—", '\'\'"""----', "\xad") | _SURROGATES


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` is all that the tokens' offsets refer to. `source` is there if it came from a CoNLL file."""

    text: str
    tokens: list[Token]
    source: Sentence | None = None

    @property
    def forms(self) -> list[str]:
        return [unicodedata.normalize("NFC", each.text[:_LONGEST_FORM]).translate(_PLAIN_SIGNS) for each in self.tokens]

    def column(self, name: str) -> list[str]:
        """For each token, the `pos`, `entities` or `tags` of the file's token that it lies in; "" if there are none."""
        values = getattr(self.source, name, None)
        return [values[row] for row in self._rows()] if values else [""] * len(self.tokens)

    def marked(self) -> list[Span]:
        """The file's mentions, widened to whole tokens."""
        spans: list[Span] = []
        last_row, is_open = -1, False
        for at, (row, tag) in enumerate(zip(self._rows(), self.column("tags"), strict=True)):
            if is_open and (row == last_row or tag == f"I-{spans[-1][2]}"):
                spans[-1] = (spans[-1][0], at, spans[-1][2])
            elif tag != "O":
                spans.append((at, at, tag[2:]))
            last_row, is_open = row, tag != "O"
        return spans

    def mention(self, span: Span, score: float = 0.0) -> Mention:
        start, end = self.tokens[span[0]].start, self.tokens[span[1]].end
        return Mention(start, end, self.text[start:end], span[2], score=score)

    def _rows(self) -> list[int]:
        assert self.source
        return [bisect_right(self.source.starts, token.start) - 1 for token in self.tokens]


def of_text(text: str) -> list[Passage]:
    return [Passage(text, tokens) for tokens in split_sentences(text)]


def of_sentence(sentence: Sentence) -> Iterator[Passage]:
    return (Passage(sentence.text, tokens, sentence) for tokens in cut(split_tokens(sentence.text)))
