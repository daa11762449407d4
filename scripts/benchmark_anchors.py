"""Measures the anchor dictionary and the linker.

    python -m scripts.benchmark_anchors links --data FOLDER      held-out links, wiki-fair, and time for 500 words
    python -m scripts.benchmark_anchors build --data FOLDER      speed and memory on generated dumps of two sizes

FOLDER holds wikipedia/en/ with dumps, and wiki-fair.jsonl.gz from ELEVANT (University of Freiburg).
"""

import argparse
import bz2
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pyarrow as pa

from corpus.text.linking.fitting import examples_of, out_of_fold_scores
from corpus.text.linking.linker import EntityLinker
from corpus.text.linking.ranker import judge_unfitted
from corpus.text.mentions import Mention
from importer.wikipedia.importing import import_wikipedia
from importer.wikipedia.site import Site, Target
from importer.wikipedia.wikitext import parse
from importer.wikipedia.xml_pages import blocks_of, pages_of
from records import lists
from records.text_keys import code_point_offsets
from runtime.output import print_table
from store.anchors import Dictionary
from store.database import Store

HELD_OUT_TENTHS = 3
# A child's peak memory starts at its parent's, so a small process must stand between.
LAUNCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
BARE_PARSE = """
import sys
from lxml import etree
from xopen import xopen
for _, page in etree.iterparse(xopen(sys.argv[1], "rb", threads=0), tag="page"):
    page.getparent().remove(page)
"""


def read_pages(data):
    """The newest copy of each."""
    found = []
    for path in sorted((data / "wikipedia" / "en").iterdir()):
        for site, block in blocks_of(path, "en"):
            found += pages_of(block, site, path, Counter()).to_pylist()
    return list({page["title"]: page for page in sorted(found, key=lambda page: page["revision"])}.values())


def page_xml(title, text, redirect, number):
    redirect = "" if redirect is None else f"<redirect title={quoteattr(redirect)} />"
    return (
        f"<page><title>{escape(title)}</title><ns>0</ns><id>{number}</id>{redirect}<revision><id>{number}</id>"
        f"<timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>A</username><id>1</id></contributor>"
        f'<model>wikitext</model><text xml:space="preserve">{escape(text, {chr(34): "&quot;"})}</text>'
        "</revision></page>\n"
    )


def linkers_of(pages, folder):
    folder.mkdir()
    xml = "".join(page_xml(page["title"], page["text"], page["redirect"], page["id"]) for page in pages)
    (folder / "pages.xml").write_text(f"<mediawiki>{xml}</mediawiki>", "utf-8")
    import_wikipedia(store := Store(folder), "en", [folder / "pages.xml"])
    dictionary = Dictionary(store, "en")
    return dictionary, {
        "most frequent": EntityLinker(dictionary, "frequent"),
        "ranker, always linking": EntityLinker(dictionary, min_score=0),
        "ranker": EntityLinker(dictionary),
        "ranker, from 0.5": EntityLinker(dictionary, min_score=0.5),
    }


def links_of(page, redirects):
    """The running text, its links as mentions, and their pages."""
    parsed = parse(pa.array([page["text"]]), Site("en"))
    text, mentions, titles = parsed.prose[0].as_py(), [], []
    links = [link for link in parsed.links.to_pylist() if link["kind"] == Target.ARTICLE and link["start"] >= 0]
    starts, ends = (
        code_point_offsets(text, np.array([link[side] for link in links], int)) for side in ("start", "stop")
    )
    for link, start, end in zip(links, starts.tolist(), ends.tolist(), strict=True):
        if link["label"].strip():
            mentions.append(Mention(start, end, text[start:end]))
            titles.append(redirects.get(link["title"], link["title"]))
    return text, mentions, titles


def cross_validate(dictionary):
    examples = examples_of(dictionary)
    sizes, taught = examples.pairs.sizes, examples.can_teach
    choices = lists.offsets_of(sizes)[:-1], lists.best_of_rows(out_of_fold_scores(examples), sizes)
    frequent, ranked = (np.sum(taught & ~examples.is_right[rows]) for rows in choices)
    print(f"Development pages, cross-validated: of {taught.sum()} ambiguous links, {frequent} errors become {ranked}")
    right_pages = lists.reduce_rows(np.add, examples.pairs.pages * examples.is_right, sizes, 0)
    print(
        f"The fixed rule for small dumps makes {np.sum(taught & (judge_unfitted(examples.pairs)[0] != right_pages))}\n"
    )


def held_out(pages, folder, development_only):
    is_held = [page["redirect"] is None and zlib.crc32(page["title"].encode()) % 10 < HELD_OUT_TENTHS for page in pages]
    dictionary, linkers = linkers_of([page for page, held in zip(pages, is_held, strict=True) if not held], folder)
    cross_validate(dictionary)
    if development_only:
        return
    redirects = {page["title"]: page["redirect"] for page in pages if page["redirect"]}
    documents = [links_of(page, redirects) for page, held in zip(pages, is_held, strict=True) if held]
    gold = np.array([title for _, _, titles in documents for title in titles], object)
    candidates = [each for _, mentions, _ in documents for each in linkers["ranker"].candidates(mentions)]
    sizes = np.array(list(map(len, candidates)))
    is_covered = np.array([title in each for title, each in zip(gold, candidates, strict=True)])
    print(
        f"{len(documents)} held-out pages, {len(gold)} links: {np.sum(sizes > 0)} have a candidate, "
        f"{is_covered.sum()} have the right one, and {np.sum(is_covered & (sizes > 1))} of those have others too"
    )
    rows, page_of, errors = [], lists.owners_of(np.array([len(titles) for _, _, titles in documents])), {}
    for name, linker in linkers.items():
        linked = [each for text, mentions, _ in documents for each in linker.link(text, mentions)]
        titles, scores = np.array([each.title for each in linked], object), np.array([each.score for each in linked])
        is_linked = np.array([title is not None for title in titles])
        is_right = np.where(is_linked, titles == gold, ~is_covered)
        errors[name] = np.bincount(page_of, is_covered & ~is_right)
        rows.append(
            [
                name,
                np.sum(is_covered & (sizes > 1) & ~is_right),
                np.sum(is_covered & ~is_right),
                np.sum(is_covered & ~is_linked),
                np.sum(is_linked & ~is_right),
                f"{is_right[sizes > 0].mean():.3f}",
                f"{is_right[is_linked].mean():.3f}",
                f"{calibration_error(scores[is_linked], is_right[is_linked]):.3f}",
            ]
        )
    headers = [
        "errors, ambiguous",
        "errors, right one a candidate",
        "of them no answer",
        "wrong links",
        "accuracy, any candidate",
        "precision",
    ]
    print_table(["method", *headers, "calibration error"], rows)
    draws = np.random.default_rng(0).integers(len(documents), size=(2000, len(documents)))
    for name in ("ranker, always linking", "ranker"):
        cuts = 1 - errors[name][draws].sum(axis=1) / errors["most frequent"][draws].sum(axis=1)
        low, high = np.quantile(cuts, [0.05, 0.95])
        print(f"{name}: errors cut by {low:.0%} to {high:.0%} (90% interval, pages resampled)")


def calibration_error(scores, is_right):
    return np.abs(np.bincount((scores * 10).astype(int), scores - is_right)).sum() / len(scores)


def wiki_fair(pages, data, folder):
    """The dumps have no page_props, so a page is right if its title, less a qualifier, is the item's label."""
    with gzip.open(data / "wiki-fair.jsonl.gz", "rt", encoding="utf-8") as file:
        articles = [json.loads(line) for line in file]
    linkers = linkers_of(pages, folder)[1]
    totals = {name: Counter() for name in linkers}
    for article in articles:
        text, (low, high) = article["text"], article["evaluation_span"]
        labels = [each for each in article["labels"] if low <= each["span"][0] and each["span"][1] <= high]
        labels = [each for each in labels if not each.get("coref")]
        needed = [each for each in labels if re.fullmatch(r"Q\d+", each["entity_id"])]
        needed = [each for each in needed if each.get("parent") is None and not each.get("optional")]
        given = [Mention(*each["span"], text[slice(*each["span"])]) for each in needed]
        allowed = {tuple(each["span"]): each["name"] for each in labels}
        for name, linker in linkers.items():
            count = totals[name]
            for label, titles, linked in zip(needed, linker.candidates(given), linker.link(text, given), strict=True):
                count["gold"] += 1
                count["covered"] += any(is_named(title, label["name"]) for title in titles)
                count["right"] += is_named(linked.title, label["name"])
            found = [each for each in linker.link(text, linker.spot(text)) if each.title and low <= each.start < high]
            right = {
                (each.start, each.end) for each in found if is_named(each.title, allowed.get((each.start, each.end)))
            }
            count.update(found=len(found), precise=len(right), recalled=sum(tuple(e["span"]) in right for e in needed))
    rows = []
    for name, count in totals.items():
        precision, recall = count["precise"] / count["found"], count["recalled"] / count["gold"]
        shares = count["covered"] / count["gold"], count["right"] / count["gold"], precision, recall
        rows.append([name, count["gold"], *(f"{each:.3f}" for each in (*shares, 2 / (1 / precision + 1 / recall)))])
    print()
    print_table(
        ["method", "mentions", "coverage", "right, spans given", "precision", "recall", "F1"], rows, "wiki-fair"
    )
    words = " ".join(article["text"] for article in articles).split()
    times = []
    for text in (" ".join(words[start : start + 500]) for start in range(0, len(words) - 500, 500)):
        started = time.perf_counter()
        linkers["ranker"].link(text, linkers["ranker"].spot(text))
        times.append(time.perf_counter() - started)
    print(f"\n500 words are spotted and linked in {1000 * np.median(times):.0f} ms (median of {len(times)})")


def is_named(title, label):
    return bool(title and label) and label.lower() in (title.lower(), re.sub(r" \(.*|, .*", "", title).lower())


def generate(pages, path, size):
    """Real wikitext in pieces of an article's usual length. In each round half of the link targets are new names."""
    pieces = [piece for page in pages for piece in re.findall(r"(?s).{7000}.*?\n(?===)|.+", page["text"])]
    link, number, written = re.compile(r"\[\[([^][|:#]+)(?=[]|])"), 0, 0
    with (bz2.open if path.suffix == ".bz2" else open)(path, "wt", encoding="utf-8") as file:
        file.write("<mediawiki>\n")
        while written < size:
            ending = f" R{number // len(pieces)}"
            text = link.sub(
                lambda found, ending=ending: found[0] + ending * (len(found[0]) % 2), pieces[number % len(pieces)]
            )
            number += 1
            xml = page_xml(f"Article {number}", text, None, 3 * number)
            xml += "".join(
                page_xml(f"Alias {number} {n}", "#REDIRECT", f"Article {number}", 3 * number + n) for n in (1, 2)
            )
            file.write(xml)
            written += len(xml.encode())
        file.write("</mediawiki>\n")
    return written


def measured(command, home):
    started = time.perf_counter()
    environment = os.environ | {"CATALINK_HOME": str(home)}
    output = subprocess.check_output([sys.executable, "-c", LAUNCH, *command], env=environment)
    cpu, kilobytes = map(float, output.split()[-2:])
    return cpu, time.perf_counter() - started, kilobytes / 1024


def build(pages, folder, sizes, suffix):
    rows = []
    for megabytes in sizes:
        dump, home = folder / f"pages.{suffix}", folder / str(megabytes)
        size = generate(pages, dump, megabytes * 1e6) / 1e6
        importing = ["from importer.cli import main; main()", "import", "wikipedia", "--language", "en", "--dump"]
        for name, arguments in (("import", importing), ("lxml iterparse alone", [BARE_PARSE])):
            cpu, clock, memory = measured([sys.executable, "-c", *arguments, str(dump)], home)
            rows.append([name, f"{size:.0f}", f"{size / cpu:.1f}", f"{size / clock:.1f}", f"{memory:.0f}", ""])
        rows[-2][-1] = f"{(home / 'wikipedia' / 'en.anchors').stat().st_size / 1e6:.0f}"
    print_table(["", "MB of XML", "MB per CPU second", "MB per second", "peak MB", "dictionary MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", nargs="?", choices=["links", "build", "development"], help="by default links and build")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[250, 1000])
    parser.add_argument("--format", choices=["xml", "xml.bz2"], default="xml")
    options = parser.parse_args()
    data = options.data / "text" if (options.data / "text").is_dir() else options.data
    pages = read_pages(data)
    with tempfile.TemporaryDirectory() as name:
        if options.what != "build":
            held_out(pages, Path(name) / "development", options.what == "development")
        if options.what in (None, "links"):
            wiki_fair(pages, data, Path(name) / "all")
        if options.what in (None, "build"):
            build(pages, Path(name), options.megabytes, options.format)


if __name__ == "__main__":
    main()
