"""Print the table of accuracy in docs/benchmarks.md.

python -m scripts.benchmark_accuracy --data FOLDER [SET]...
"""

from scripts.score_links import parser_for_options, score

SETS = ["people", "people-crowded", "people-foreign", "people-works", "films", "musicbrainz-bands", "discogs-bands"]
COLUMNS = ["f1", "precision", "recall", "confident_precision", "confident_recall"]


def main():
    parser = parser_for_options(__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    options = parser.parse_args()
    print(f"| set | test items | {' | '.join(COLUMNS).replace('_', ' ')} |\n{'|---' * (len(COLUMNS) + 2)}|")
    confident = right = 0
    for name in options.sets:
        found = score(name, options)
        cells = ["-" if "confident" in key and not found["confident"] else f"{found[key]:.4f}" for key in COLUMNS]
        print(f"| {name} | {found['items']:,} | {' | '.join(cells)} |", flush=True)
        confident += found["confident"]
        right += round(found["confident"] * found["confident_precision"])
    print(f"\nOf {confident:,} confident links in all, {confident - right:,} are wrong.")


if __name__ == "__main__":
    main()
