"""From links and audits to planned edits, and from there to Wikidata and Mix'n'match."""
