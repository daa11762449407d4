"""From tagged sentences to a tagger in the workspace."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from corpus.text.measures import Annotation, Counts, Measure, annotations_of
from corpus.text.mentions import Mention
from corpus.text.tagging.conll import Sentence
from corpus.text.tagging.features import COLUMNS, UNKNOWN, Features
from corpus.text.tagging.passages import Passage, of_sentence
from corpus.text.tagging.settings import Settings
from corpus.text.tagging.tagger import Design, Tagger, require_libraries, save_tagger, tagger_file
from corpus.text.tagging.tags import tags_of
from runtime.errors import CatalinkError, explained
from runtime.progress import note, step
from store.anchors import language_code

MOST_TOKENS = 3_000_000  # Their vectors are all kept in memory: 1.5 kB each from the default model.
MOST_TYPES = 100

_HELD_OUT_ONE_IN = 10
# Neighbouring sentences name the same things, so they are held out together.
_LONGEST_RUN = 25
_TYPED_MATCH = Measure("strong_typed_mention_match", ("type",))


@dataclass(frozen=True)
class Trained:
    path: Path
    types: list[str]
    held_out: Counts
    best_epoch: int
    epochs: int


def train_tagger(
    home: Path,
    language: str,
    sentences: Sequence[Sentence],
    held_out: Sequence[Sentence] | None = None,
    settings: Settings | None = None,
) -> Trained:
    """Replaces the language's tagger once the new one is whole. Without `held_out`, a tenth of the sentences is."""
    settings, path = settings or Settings(), tagger_file(home, language)
    require_libraries()
    _check_ignored(settings.ignored_types, [*sentences, *(held_out or [])])
    if held_out is None:
        sentences, held_out = _parted(sentences)
    passages, checks = (_passages(part, settings.ignored_types) for part in (sentences, held_out))
    types = _types(passages, checks)
    with explained(f"cannot write {path}", OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    kind, files = _pretrained(settings, language_code(language))
    from corpus.text.tagging.fitting import fit
    from linker.classifiers.tensorflow_import import keras

    keras.utils.set_random_seed(settings.seed)
    with explained(f"cannot use {settings.embeddings}", ValueError, RuntimeError):
        tagger = Tagger(Design(types, Features.learnt(passages, language_code(language)).vocabularies, kind), files)
    with step("Encoding", sum(len(each.tokens) for each in (*passages, *checks))) as advance:
        examples, questions = tagger.encoded(passages, advance), tagger.encoded(checks, advance)
    numbers = {tag: number for number, tag in enumerate(tagger.network.tags)}
    tags = (tag for each in passages for tag in tags_of(each.marked(), len(each.tokens), marks_ends=True))
    examples.arrays["tags"] = np.array([numbers[tag] for tag in tags], np.int32)
    for name in questions.arrays.keys() & COLUMNS:  # The score is to be that on raw text.
        questions.arrays[name][:] = UNKNOWN
    gold = _annotations([each.mention(span) for span in each.marked()] for each in checks)
    best = fit(
        tagger.network,
        examples,
        lambda: _TYPED_MATCH.count(gold, _annotations(tagger.decoded(checks, questions))),
        settings,
    )
    if not best.counts.right:
        raise CatalinkError(
            "the tagger found none of the held-out mentions, so it is not stored; it needs more sentences"
        )
    save_tagger(tagger, files, path)
    return Trained(path, types, best.counts, best.epoch, best.epochs)


def _check_ignored(ignored_types: Collection[str], sentences: Sequence[Sentence]) -> None:
    types = {tag[2:] for sentence in sentences for tag in sentence.tags if tag != "O"}
    for kind in ignored_types:
        if kind.lower() not in map(str.lower, types):
            raise CatalinkError(f"there is no type {kind} to ignore; the files have {', '.join(sorted(types))}")


def _parted(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    run = min(_LONGEST_RUN, len(sentences) // _HELD_OUT_ONE_IN**2 + 1)
    parts: tuple[list[Sentence], list[Sentence]] = ([], [])
    for at, sentence in enumerate(sentences):
        parts[at // run % _HELD_OUT_ONE_IN == _HELD_OUT_ONE_IN - 1].append(sentence)
    return parts


def _passages(sentences: Sequence[Sentence], ignored_types: Collection[str]) -> list[Passage]:
    ignored = {kind.lower() for kind in ignored_types}
    passages, tokens = [], 0
    for sentence in sentences:
        tags = ["O" if tag[2:].lower() in ignored else tag for tag in sentence.tags]
        for passage in of_sentence(replace(sentence, tags=tags)):
            passages.append(passage)
            tokens += len(passage.tokens)
        if tokens > MOST_TOKENS:
            raise CatalinkError(f"the files are over the limit of {MOST_TOKENS:,} tokens; train on a part of them")
    return passages


def _types(passages: Sequence[Passage], checks: Sequence[Passage]) -> list[str]:
    counts, checked = (Counter(span[2] for each in part for span in each.marked()) for part in (passages, checks))
    if not counts:
        raise CatalinkError("the training sentences have no mentions")
    if len(counts) > MOST_TYPES:
        raise CatalinkError(f"the tags have {len(counts):,} types, over the limit of {MOST_TYPES}; check --tag-column")
    if not counts.keys() & checked.keys():
        raise CatalinkError(
            f"no held-out sentence has a mention of {', '.join(sorted(counts))}, so nothing would tell when to stop;"
            " give more sentences, or some with those types in --dev"
        )
    listed = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
    note(f"Training on {len(passages):,} sentences ({listed}), with {len(checks):,} held out.")
    return sorted(counts)


def _pretrained(settings: Settings, language: str) -> tuple[str | None, dict[str, bytes]]:
    if settings.embeddings.lower() == "none":
        return None, {}
    if (path := Path(settings.embeddings)).exists() and not path.is_dir():
        from corpus.text.tagging import glove

        return "glove", glove.converted(path)
    from corpus.text.tagging import hub

    return "encoder", hub.converted(settings.embeddings, settings.layers_for(language))


def _annotations(found: Iterable[list[Mention]]) -> list[Annotation]:
    return [each for number, mentions in enumerate(found) for each in annotations_of(str(number), mentions)]
