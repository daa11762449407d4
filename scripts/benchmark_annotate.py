"""How long 500 and 5,000 words take to annotate, through Python, the command and HTTP.

    CATALINK_HOME=WORKSPACE python -m scripts.benchmark_annotate TEXT --language en        # needs Linux

The workspace needs a dictionary; its tagger is used if it has one. Each sample is another stretch of TEXT, which is
read again from its start when it runs out. Chinese is cut into words by jieba. The command's row includes loading.
"""

import argparse
import os
import re
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

import httpx
import numpy as np

from corpus.text.annotating import Annotator
from corpus.text.documents import read_text
from corpus.text.tagging.settings import is_chinese
from runtime.settings import workspace
from scripts.benchmark_serve import cpu_seconds
from scripts.browser import CATALINK, serving
from scripts.timing import timed
from store.database import open_store

SAMPLES = {500: 30, 5000: 5}


def words_of(text, language):
    """Each with the spaces and marks that follow it."""
    if not is_chinese(language):
        return re.findall(r"\S+\s*", text)
    import rjieba

    starts = [start for word, start, _ in rjieba.tokenize(text) if word[0].isalnum()]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def print_row(way, words, seconds, cpu):
    figures = [np.median(seconds), max(seconds), cpu / len(seconds)]
    print(f"| {way} | {words:,} | {' | '.join(f'{each * 1000:,.0f}' for each in figures)} |", flush=True)


def time_loaded(way, annotate, cpu_clock, words):
    annotate("".join(islice(words, 500)))
    for size, count in SAMPLES.items():
        before, seconds = cpu_clock(), []
        for _ in range(count):
            text, start = "".join(islice(words, size)), time.perf_counter()
            annotate(text)
            seconds.append(time.perf_counter() - start)
        print_row(way, size, seconds, cpu_clock() - before)


def time_command(language, words):
    with tempfile.TemporaryDirectory() as folder:
        for size in SAMPLES:
            Path(folder, "text").write_text("".join(islice(words, size)), "utf-8")
            command = [*CATALINK, "text", "annotate", "text", "--language", language, "--json"]
            cost = timed(command, folder, os.environ.get("CATALINK_DB", ""), CATALINK_HOME=str(workspace()))
            print_row("the command, with loading", size, [cost.seconds], cost.cpu_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--language", required=True)
    arguments = parser.parse_args()
    language, words = arguments.language, cycle(words_of(read_text(arguments.text), arguments.language))
    annotator = Annotator(open_store(), language)
    print(f"Mentions are found by the {'tagger' if annotator.has_tagger else 'dictionary'}.\n")
    print("| through | words | median ms | slowest ms | CPU ms |\n|---|---|---|---|---|")
    time_loaded("Python", annotator.annotate, time.process_time, words)
    with serving() as (address, server), httpx.Client(timeout=None, trust_env=False) as client:

        def post(text):
            client.post(f"{address}/text/mentions", json={"language": language, "text": text}).raise_for_status()

        time_loaded("HTTP", post, lambda: cpu_seconds(server), words)
    time_command(language, words)


if __name__ == "__main__":
    main()
