import pytest


@pytest.mark.parametrize(
    "line",
    [
        "run imdb --dump gone.csv",
        "importer import imdb --dump gone.csv",
        "importer wikidata imdb actor --dump gone.csv",
        "linker match gone.csv gone.csv --output out.csv",
        "linker dedupe gone.csv --output out.csv",
        "linker bagging gone.csv --labels gone.csv",
        "ingester identifiers imdb actor gone.csv",
        "persons gone.csv --output out.csv",
        "experts gone.csv",
    ],
)
def test_a_missing_input_is_a_wrong_command_line(run, line):
    assert "'gone.csv' does not exist" in run(*line.split(), code=2).stderr
