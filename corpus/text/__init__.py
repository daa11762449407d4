"""Finding the people, organisations and places in a text, and linking them to Wikidata."""
