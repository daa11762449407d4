"""Deduplicate historical-50k with Splink 5, with the settings of Splink's own tutorial for that set."""

import argparse

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table")
parser.add_argument("--output", required=True)
parser.add_argument("--threshold", type=float, default=0.95, help="for clusters; the default is the tutorial's")
arguments = parser.parse_args()


def start(column, length):
    return f"substr({column}, 1, {length})"


FIRST, LAST, BORN, POSTCODE = "first_name", "surname", "dob", "postcode_fake"
BLOCKS = [
    (start(FIRST, 3), start(LAST, 4)),
    (start(FIRST, 2), start(LAST, 2), start(BORN, 4)),
    *((BORN, other) for other in (FIRST, LAST, "birth_place")),
    *((POSTCODE, other) for other in (FIRST, LAST)),
    *((start(POSTCODE, 3), other) for other in (FIRST, LAST, BORN)),
]
SURE_MATCHES = [(FIRST, LAST, BORN), (start(FIRST, 2), LAST, start(POSTCODE, 2)), (BORN, POSTCODE)]

db = duckdb.connect()
rows = db.read_csv(arguments.table, all_varchar=True)
rows.project(f"*, id::int unique_id, {FIRST} || ' ' || {LAST} both_names").create("people")
settings = SettingsCreator(
    link_type="dedupe_only",
    blocking_rules_to_generate_predictions=[block_on(*keys) for keys in BLOCKS],
    comparisons=[
        compare.ForenameSurnameComparison(FIRST, LAST, forename_surname_concat_col_name="both_names"),
        compare.DateOfBirthComparison(BORN, input_is_string=True),
        compare.PostcodeComparison(POSTCODE),
        *(
            compare.ExactMatch(name).configure(term_frequency_adjustments=True)
            for name in ("birth_place", "occupation")
        ),
    ],
)
linker = Linker(DuckDBAPI(db).register("people"), settings, log_level="ERROR")
linker.training.estimate_probability_two_random_records_match([block_on(*keys) for keys in SURE_MATCHES], recall=0.6)
linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
for keys in ((FIRST, LAST), (BORN,)):
    linker.training.estimate_parameters_using_expectation_maximisation(
        block_on(*keys), estimate_without_term_frequencies=True
    )
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(
    linker.inference.predict(), threshold_match_probability=arguments.threshold
)
db.table(clusters.physical_name).project("id, cluster_id as cluster").write_csv(arguments.output)
