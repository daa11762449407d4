"""Reading Wikidata: SPARQL, the Action API, entity JSON and item files."""
