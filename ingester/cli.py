"""The `ingester` command."""

from runtime.cli import Commands

main = Commands("ingester", "Send links to Wikidata and Mix'n'match.", {})
