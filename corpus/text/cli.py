"""The `catalink text` commands."""

from runtime.cli import Commands

main = Commands(
    "text",
    "Find the people, organisations and places in a text, and link them to Wikidata.",
    {
        "train": "corpus.text.tagging.command:train",
    },
)
