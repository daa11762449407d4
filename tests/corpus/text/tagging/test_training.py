import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpus.text.measures import Counts
from corpus.text.tagging import fitting, training
from corpus.text.tagging.conll import read_conll
from corpus.text.tagging.settings import Settings
from corpus.text.tagging.tagger import load_tagger, tagger_file
from runtime.errors import CatalinkError
from store.model_files import write_model
from tests.corpus.text.tagging.made_up import CHINESE, ENGLISH, write_corpus, write_encoder


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(fitting, "_BATCH", 60)
    monkeypatch.setattr("corpus.text.tagging.tagger._PASSAGES_AT_ONCE", 7)


def found(tagger, text):
    mentions = tagger.mentions(text)
    assert all(text[each.start : each.end] == each.text and 0 < each.score <= 1 for each in mentions)
    return [(each.text, each.type) for each in mentions]


def test_a_tagger_trained_with_an_encoder_and_columns_reads_raw_text(run, home, tmp_path):
    write_encoder(tmp_path / "model")
    corpus = write_corpus(tmp_path / "train", ENGLISH)
    options = ["--embeddings", tmp_path / "model", "--pos-column", 2, "--entity-column", 3, "--json"]
    result = json.loads(run("text", "train", corpus, "--language", "EN", *options).stdout)
    assert (result["types"], result["held_out"]["f1"]) == (["NAM-GPE", "NAM-PER", "NOM-PER"], 1)
    shutil.rmtree(tmp_path / "model")
    tagger = load_tagger(home, "en")
    text = "👩🏽‍🚀\r\n\r\nYesterday Jose\u0301 Ruiz flew to New York.\r\nThe mayor met Jean-Luc Roy."
    names = [("Jose\u0301 Ruiz", "NAM-PER"), ("New York", "NAM-GPE"), ("mayor", "NOM-PER"), ("Jean-Luc Roy", "NAM-PER")]
    assert found(tagger, text) == names
    assert found(tagger, "") == found(tagger, " \r\n") == []
    with ThreadPoolExecutor(3) as pool:
        texts = [f"{text}\n\n" * times for times in (1, 2, 5)]
        assert list(pool.map(lambda each: found(tagger, each), texts)) == [names * times for times in (1, 2, 5)]
    assert found(tagger, "\ud83d " + "x" * 5000 + " , " * 500 + text)[-4:] == names


def test_chinese_with_word_vectors_and_a_file_to_stop_on(run, home, tmp_path):
    (tmp_path / "vectors").write_text("王 1 0\n北 0 1\n", encoding="utf-8")
    corpus, dev = write_corpus(tmp_path / "train", CHINESE), write_corpus(tmp_path / "dev", CHINESE, 20)
    options = ["--dev", dev, "--embeddings", tmp_path / "vectors", "--ignore-type", "loc"]
    assert "F1 1.000" in run("text", "train", corpus, "--language", "zh", *options).stdout
    tagger, sentences = load_tagger(home, "zh"), read_conll(dev)
    assert found(tagger, "今天下雨。北京欢迎王小明。") == [("王小明", "PER")]
    assert [[(one.start, one.end) for one in each] for each in tagger.tag(sentences)] == [
        [(one.start, one.end) for one in each.mentions if one.type == "PER"] for each in sentences
    ]
    alone, padded = tagger.mentions("北京欢迎李华。")[0], tagger.mentions("北京欢迎李华。" + "雨" * 30)[0]
    assert alone.score == pytest.approx(padded.score, abs=1e-5)


def test_training_stops_early_and_keeps_the_best_epoch(home, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_FEWEST_BATCHES", 1)
    seen, scores = [], iter([0, 0, 0, 2, 5, 4, 5, 9])

    def fit(network, examples, _, settings):
        def score():
            seen.append(network.crf.transitions.numpy().tolist())
            return Counts(next(scores), 1, 1)

        outcome = real_fit(network, examples, score, settings)
        assert network.crf.transitions.numpy().tolist() == seen[4] != seen[6]
        return outcome

    real_fit = fitting.fit
    monkeypatch.setattr(fitting, "fit", fit)
    sentences = read_conll(write_corpus(tmp_path / "train", CHINESE, 20))
    trained = training.train_tagger(home, "xx", sentences, sentences, Settings("none", patience=2))
    assert (trained.best_epoch, trained.epochs) == (5, 7)


@pytest.mark.parametrize(
    ("sentences", "options", "message"),
    [
        (60, ["--language", "../en"], "not the code of a Wikipedia"),
        (60, ["--ignore-type", "MISC"], "no type MISC to ignore; the files have LOC, PER"),
        (5, [], "give more sentences"),
        (60, ["--ignore-type", "PER", "--ignore-type", "LOC"], "have no mentions"),
        (60, ["--embeddings", "/missing/vectors.txt"], "no file, no folder and no name of a model"),
        (300, [], "over the limit of 1,000 tokens"),
    ],
)
def test_a_refused_training_leaves_the_old_tagger(run, home, tmp_path, monkeypatch, sentences, options, message):
    monkeypatch.setattr(training, "MOST_TOKENS", 1000)
    (old := tagger_file(home, "zh")).parent.mkdir(parents=True)
    old.write_text("old")
    corpus = write_corpus(tmp_path / "train", CHINESE, sentences)
    assert message in run("text", "train", corpus, "--language", "zh", "--embeddings", "none", *options, code=1).stderr
    assert old.read_text() == "old"


def test_a_missing_library_names_the_extra(run, tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.text.tagging.tagger.find_spec", lambda name: name != "rjieba")
    corpus = write_corpus(tmp_path / "train", CHINESE)
    assert "catalink[text]" in run("text", "train", corpus, "--language", "zh", code=1).stderr


def test_a_missing_damaged_or_newer_tagger(home):
    assert load_tagger(home, "en") is None
    (path := tagger_file(home, "en")).parent.mkdir(parents=True)
    path.write_text("cut off")
    with pytest.raises(CatalinkError, match="run `catalink text train --language en` again"):
        load_tagger(home, "en")
    write_model(path, {"format": 99})
    with pytest.raises(CatalinkError, match="it has format 99"):
        load_tagger(home, "en")
