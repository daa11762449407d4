"""Print the figures in docs/experts.md.

python -m scripts.benchmark_experts --data FOLDER [names] [initials] [held-out] [reviewers] [timings]
"""

import argparse
import csv
import gzip
import json
import os
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import yaml
from lxml import etree

from corpus.experts.authors import consolidate
from corpus.experts.building import build_index
from corpus.experts.known_names import from_packages
from corpus.experts.papers import Paper
from corpus.experts.phrases import key_of, phrases_in, runs
from corpus.experts.ranking import RANKINGS, read_topic

HALVES = ("development", "test")


def half_of(text):
    return HALVES[zlib.crc32(text.encode()) % 2]


def spelled(first, last):
    return " ".join(f"{first or ''} {last or ''}".split())


def acl_papers(data):
    def text(paper, tag):
        return "".join(part for element in paper.findall(tag) for part in element.itertext())

    papers = []
    with tarfile.open(data / "authors/acl/xml_2016_2022.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            for paper in etree.parse(archive.extractfile(member)).iter("paper"):
                authors = [spelled(each.findtext("first"), each.findtext("last")) for each in paper.findall("author")]
                papers.append(Paper(str(len(papers)), text(paper, "title"), text(paper, "abstract"), authors))
    return papers


def listed_people(data):
    """Each spelling that only one person has, with that person's main spelling and place in the list."""
    with gzip.open(data / "authors/acl/name_variants.yaml.gz") as file:
        entries = yaml.load(file, yaml.CSafeLoader)
    owners = defaultdict(set)
    for number, entry in enumerate(entries):
        names = [spelled(name.get("first"), name["last"]) for name in [entry["canonical"], *entry.get("variants", [])]]
        for name in names:
            owners[name].add((names[0], number))
    return {name: people.pop() for name, people in owners.items() if len(people) == 1}


def pairs_within(groups):
    members = defaultdict(list)
    for name, group in sorted(groups.items()):
        members[group].append(name)
    return {pair for names in members.values() for pair in combinations(names, 2)}


def name_pairs(listed, index):
    """The true pairs and the found ones. Two spellings are found if any author has both."""
    found = {pair for names in index.names for pair in combinations(sorted(listed.keys() & names), 2)}
    return pairs_within(listed), found


def name_scores(listed, true, found, half):
    """A wrong pair with a person from each half counts half in both."""

    def count(pairs):
        return sum(half_of(listed[name][0]) == half for pair in pairs for name in pair) / 2

    right = count(true & found)
    return f"{half}: {count(true):,.0f} pairs, precision {right / count(found):.3f}, recall {right / count(true):.3f}"


def with_listed(papers, listed):
    """Most listed spellings are on none of these papers. Those come as a bare name, with no co-author or text."""
    absent = sorted(listed.keys() - {name for paper in papers for name in paper.authors})
    return [paper for paper in papers if paper.authors] + [Paper(name, "", "", [name]) for name in absent]


def names(data):
    listed = listed_people(data)
    true, found = name_pairs(listed, build_index(with_listed(acl_papers(data), listed), from_packages()))
    for half in HALVES:
        print("Name variants,", name_scores(listed, true, found, half))


def initials(data):
    """A fifth of the papers lose their authors' given names. The truth is who they were with their full names."""
    papers, chance = [paper for paper in acl_papers(data) if paper.authors], random.Random(0)
    cut = {number for number in range(len(papers)) if chance.random() < 0.2}
    full = [paper.authors for paper in papers]
    short = [[f"{name[0]}. {name.split()[-1]}" if " " in name else name for name in names] for names in full]
    vectors = build_index(papers, from_packages()).vectors
    truth = consolidate(full, vectors, from_packages())
    found = consolidate([(short if at in cut else full)[at] for at in range(len(papers))], vectors, from_packages())
    mentions = list(zip(truth.spellings, truth.papers.tolist(), truth.people, found.people, strict=True))
    in_full = defaultdict(set)
    for _, paper, true, person in mentions:
        if paper not in cut:
            in_full[person].add(true)
    findable = set().union(*in_full.values())
    for half in HALVES:
        asked = [(true, person) for name, paper, true, person in mentions if paper in cut and half_of(name) == half]
        right = sum(true in in_full[person] for true, person in asked)
        precision = right / sum(bool(in_full[person]) for _, person in asked)
        recall = right / sum(true in findable for true, _ in asked)
        print(f"Initials, {half}: {len(asked):,} names, precision {precision:.3f}, recall {recall:.3f}")


def scores_of(index, texts):
    """For each ranking, texts by authors."""
    topics = [read_topic(index, text) for text in texts]
    return {name: np.array([rank(index, topic).sum(axis=1) for topic in topics]) for name, rank in RANKINGS.items()}


def author_numbers(index):
    return {name: author for author, names in enumerate(index.names) for name in names}


def held_out(data):
    """The evidence that the defaults were chosen on."""
    papers = [paper for paper in acl_papers(data) if paper.authors and paper.text]
    for half in HALVES:
        print(f"Held-out abstracts, {half}, loss:", held_out_abstracts(papers, half))
    for half, found in held_out_terms(papers).items():
        print(f"Held-out terms, {half}, precision at 10:", found)


def held_out_abstracts(papers, half, rounds=8, people=70):
    """How often an author scores no higher on a hidden paper of their own than on a random paper."""
    by_author = defaultdict(list)
    for paper in papers:
        for name in paper.authors:
            by_author[name].append(paper)
    prolific = sorted(name for name, own in by_author.items() if len(own) >= 10 and half_of(name) == half)
    losses = defaultdict(list)
    for seed in range(rounds):
        chance = random.Random(seed)
        authors = chance.sample(prolific, people)
        hidden = {paper.id: paper for name in authors for paper in chance.sample(by_author[name], 3)}
        own = ([each for each in by_author[name] if each.id not in hidden][:20] for name in authors)
        kept = {paper.id: paper for each in own for paper in each}
        index = build_index(list(kept.values()), from_packages())
        # Drawn from all papers: a real topic need not be one that somebody in the corpus works on.
        others = chance.sample([each for each in papers if each.id not in kept and each.id not in hidden], 200)
        numbers, asked = author_numbers(index), [*hidden.values(), *others]
        for ranking, scores in scores_of(index, [f"{each.title}. {each.text}" for each in asked]).items():
            for name in numbers.keys() & authors:
                is_own, theirs = np.array([name in each.authors for each in asked]), scores[:, numbers[name]]
                drawn = np.arange(len(asked)) >= len(hidden)
                losses[ranking].append(np.mean(theirs[is_own, None] <= theirs[drawn & ~is_own]))
    return {ranking: round(float(np.mean(each)), 3) for ranking, each in losses.items()}


def held_out_terms(papers):
    """How many of a term's first ten experts have it in a title among the hidden half of the papers."""
    shown, hidden = ([paper for paper in papers if half_of(paper.title) == half] for half in HALVES)
    index = build_index(shown, from_packages())
    numbers, writers = author_numbers(index), defaultdict(set)
    for paper in hidden:
        for key in {key_of(phrase) for run in runs(paper.title) for phrase in phrases_in(run)}:
            writers[key].update(numbers[name] for name in paper.authors if name in numbers)
    terms = [at for at, key in enumerate(index.keys) if " " in key and index.is_topic[at] and len(writers[key]) >= 20]
    found = {}
    for half in HALVES:
        chosen = [term for term in terms if half_of(index.keys[term]) == half]
        found[half] = {"terms": len(chosen)}
        for ranking, scores in scores_of(index, [index.labels[term] for term in chosen]).items():
            first = np.argsort(-scores, axis=1, kind="stable")[:, :10]
            right = [len(writers[index.keys[term]] & set(row)) for term, row in zip(chosen, first, strict=True)]
            found[half][ranking] = round(float(np.mean(right)) / 10, 3)
    return found


def reviewers(data):
    """The weighted loss of Stelmakh et al.: a pair of papers in the wrong order costs the gap in its ratings."""
    folder, papers = data / "authors/reviewers", {}
    with tarfile.open(folder / "d_20_1.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            if member.name.endswith("submissions.json"):
                submissions = {key: each["content"] for key, each in json.load(archive.extractfile(member)).items()}
                continue
            for each in map(json.loads, archive.extractfile(member)):
                paper = Paper(each["id"], each["content"]["title"], each["content"]["abstract"] or "", [])
                papers.setdefault(paper.id, paper).authors.append(f"Reviewer {Path(member.name).stem.strip('~')}")
    index = build_index(list(papers.values()), from_packages())
    numbers, rows = author_numbers(index), {key: row for row, key in enumerate(submissions)}
    with gzip.open(folder / "evaluations.csv.gz", "rt") as file:
        ratings = list(csv.DictReader(file, delimiter="\t"))
    texts = [f"{each['title']}. {each['abstract'] or ''}" for each in submissions.values()]
    for ranking, scores in scores_of(index, texts).items():
        lost, most = np.array(
            [pairs_lost(each, scores[:, numbers[f"Reviewer {each['ParticipantID']}"]], rows) for each in ratings]
        ).T
        samples = np.random.default_rng(0).integers(len(ratings), size=(1000, len(ratings)))
        low, high = np.quantile(lost[samples].sum(axis=1) / most[samples].sum(axis=1), [0.025, 0.975])
        print(f"{len(ratings)} reviewers, {ranking}: loss {lost.sum() / most.sum():.3f} ({low:.3f} to {high:.3f})")


def pairs_lost(rating, scores, rows):
    rated = [
        (float(rating[f"Expertise{n}"]), scores[rows[rating[f"Paper{n}"]]]) for n in range(1, 11) if rating[f"Paper{n}"]
    ]
    gaps, leads = np.array([np.subtract(*pair) for pair in combinations(rated, 2)]).T
    return np.abs(gaps) @ ((1 - np.sign(gaps * leads)) / 2), np.abs(gaps).sum()


def timings(data):
    papers = acl_papers(data)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "papers.jsonl"
        file.write_text("".join(json.dumps(vars(paper)) + "\n" for paper in papers))
        command = [sys.executable, "-c", "from catalink.cli import main; main()", "experts", file]
        abstract = next(paper.text for paper in papers if paper.text)
        asked = {"Indexing": [], "A term": ["--topic", "machine translation"], "An abstract": ["--topic", abstract]}
        for name, options in asked.items():
            started, used = time.perf_counter(), cpu_seconds()
            subprocess.run(
                [*command, *options], env=os.environ | {"CATALINK_HOME": folder}, check=True, capture_output=True
            )
            seconds, cpu = time.perf_counter() - started, cpu_seconds() - used
            print(f"{name}, {len(papers):,} papers: {seconds:.1f} s, CPU {cpu:.1f} s")


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parts = {"names": names, "initials": initials, "held-out": held_out, "reviewers": reviewers, "timings": timings}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds authors/")
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.data)


if __name__ == "__main__":
    main()
