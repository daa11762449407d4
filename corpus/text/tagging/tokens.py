"""Splitting text into sentences and tokens. Offsets count code points in the text as it was given.

Training files pass through the same splitter, so the network meets the same tokens there as in raw text,
whatever a corpus does about hyphens and abbreviations.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

LONGEST_SENTENCE = 200  # tokens; a longer one is cut

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_INVISIBLE = r"[\s\p{Cc}\p{Cf}]"
_TOKEN = regex.compile(
    rf"""
    (?i: n['’]t | ['’](?:s|re|ve|ll|d|m) ) (?!{_LETTER}|\p{{M}})
    | {_LETTER} (?: (?!(?i:n['’]t)\b) {_LETTER} | \p{{M}} | [\xad\u200c\u200d](?={_LETTER}) | (?<=\d)[.,](?=\d) )*+
    | (?!{_INVISIBLE}) (?: \p{{RI}}{{2}} | . )
      (?: [\p{{M}}\p{{Emoji_Modifier}}\U000e0020-\U000e007f] | \u200d\p{{Extended_Pictographic}} )*+
    """,
    regex.VERBOSE | regex.VERSION1,
)
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\f\x85\u2028\u2029]")
_STOPS, _WIDE_STOPS, _CLOSERS = set(".!?…"), set("。！？"), set("\"'”’»)]」』）》")
_PAUSES = set(",;:，；：、")
# A line this long that ends without a stop was probably wrapped; a shorter one is a heading or an item of a list.
_WRAPPED_LINE = 55
_ABBREVIATION = regex.compile(
    r"\p{L}\p{M}*|Mr|Mrs|Ms|Dr|Dra|Prof|Sr|Sra|Srta|Jr|St|Sta|Sto|Mt|Ft|Gen|Gov|Sen|Rep|Rev|Col|Capt|Lt|Sgt|No|Bros"
    r"|Lic|Ing|Av|Avda|Dña|Ud|Uds|EE|vs"
)


class Token(NamedTuple):
    start: int
    end: int
    text: str


def split_tokens(text: str) -> list[Token]:
    """Words, numbers, possessives, and each other character with its marks. A Chinese character is a token."""
    return [Token(*found.span(), found.group()) for found in _TOKEN.finditer(text)]


def split_sentences(text: str) -> list[list[Token]]:
    """Every token of the text, in sentences of at most `LONGEST_SENTENCE` tokens."""
    tokens = split_tokens(text)
    starts = list(_sentence_starts(text, tokens))
    return [part for start, end in zip(starts, [*starts[1:], None], strict=True) for part in cut(tokens[start:end])]


def cut(sentence: list[Token]) -> Iterator[list[Token]]:
    """Parts that are not too long, ending at a pause where there is one."""
    start = 0
    while len(sentence) - start > LONGEST_SENTENCE:
        ends = range(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 2, -1)
        end = next((end for end in ends if sentence[end - 1].text in _PAUSES | _STOPS), ends[0])
        yield sentence[start:end]
        start = end
    if sentence:
        yield sentence[start:]


def _sentence_starts(text: str, tokens: list[Token]) -> Iterator[int]:
    yield 0
    stop, line_start = "", 0
    for at in range(1, len(tokens)):
        last, token = tokens[at - 1], tokens[at]
        if last.text in _STOPS or last.text in _WIDE_STOPS:
            stop = "" if at > 1 and last.text == "." and _ABBREVIATION.fullmatch(tokens[at - 2].text) else last.text
        elif last.text not in _CLOSERS:
            stop = ""
        breaks = len(_LINE_BREAK.findall(text, last.end, token.start)) if token.start > last.end else 0
        if stop in _WIDE_STOPS:
            stopped = token.text not in _CLOSERS and token.text not in _WIDE_STOPS
        else:
            stopped = bool(stop) and token.start > last.end and not token.text[0].islower()
        is_heading = breaks and last.end - line_start < _WRAPPED_LINE and not token.text[0].islower()
        if stopped or is_heading or breaks > 1:
            stop = ""
            yield at
        if breaks:
            line_start = token.start
