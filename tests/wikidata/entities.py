"""Made-up entities in Wikidata's JSON layout, and the same as a dump or as RDF.

    item("Q7", "Ada Vale", P106="Q33999", P569=date("1952-03-11"), P345=deprecated("nm0000002"))

A value is an item if it looks like a QID, a URL if it starts with http, and otherwise an identifier.
"""

import json
import re

from xopen import xopen

GREGORIAN, JULIAN = "Q1985727", "Q1985786"
NO_VALUE, SOME_VALUE = {"snaktype": "novalue"}, {"snaktype": "somevalue"}


def item(qid, label=None, *, labels=None, aliases=None, descriptions=None, sitelinks=None, revision=1, **claims):
    """`label` is the English one. The other terms and the sitelinks are dictionaries by language or site."""
    labels = ({"en": label} if label else {}) | (labels or {})
    return {
        "type": "item",
        "id": qid,
        "labels": {key: _term(key, value) for key, value in labels.items()},
        "descriptions": {key: _term(key, value) for key, value in (descriptions or {}).items()},
        "aliases": {key: [_term(key, each) for each in values] for key, values in (aliases or {}).items()},
        "claims": {pid: _statements(qid, pid, values) for pid, values in claims.items() if values},
        "sitelinks": {site: {"site": site, "title": title, "badges": []} for site, title in (sitelinks or {}).items()},
        "lastrevid": revision,
    }


def date(day, precision=11, calendar=GREGORIAN):
    """`day` is like "1952-03-11", "1952-00-00" or "-0044-03-15"."""
    value = {
        "time": f"{'' if day[0] == '-' else '+'}{day}T00:00:00Z",
        **dict.fromkeys(("timezone", "before", "after"), 0),
        "precision": precision,
        "calendarmodel": f"http://www.wikidata.org/entity/{calendar}",
    }
    return _snak("time", "time", value)


def position(latitude, longitude, globe="Q2"):
    value = {"latitude": latitude, "longitude": longitude, "globe": f"http://www.wikidata.org/entity/{globe}"}
    return _snak("globe-coordinate", "globecoordinate", value)


def text(words, language="en"):
    return _snak("monolingualtext", "monolingualtext", {"text": words, "language": language})


def string(words):
    return _snak("string", "string", words)


def deprecated(value):
    return _as_snak(value) | {"rank": "deprecated"}


def preferred(value):
    return _as_snak(value) | {"rank": "preferred"}


def write_dump(path, entities):
    """Compressed as the path's ending says."""
    lines = ",\n".join(json.dumps(entity, separators=(",", ":")) for entity in entities)
    with xopen(path, "wt", threads=0) as file:
        file.write(f"[\n{lines}\n]\n")
    return path


def triples(entity, versions=True):
    """N-Triples of what the query service holds of an entity's item and string statements."""
    subject = f"<http://www.wikidata.org/entity/{entity['id']}>"
    if versions and "lastrevid" in entity:
        version = f'"{entity["lastrevid"]}"^^<http://www.w3.org/2001/XMLSchema#integer>'
        yield f"{subject} <http://schema.org/version> {version} ."
    for pid, statements in (entity.get("claims") or {}).items():
        best = "preferred" if any(each["rank"] == "preferred" for each in statements) else "normal"
        for number, statement in enumerate(statements):
            node = f"<http://www.wikidata.org/entity/statement/{entity['id']}-{pid}-{number}>"
            yield f"{subject} <http://www.wikidata.org/prop/{pid}> {node} ."
            rank = f"<http://wikiba.se/ontology#{statement['rank'].title()}Rank>"
            yield f"{node} <http://wikiba.se/ontology#rank> {rank} ."
            if value := _rdf_value(statement["mainsnak"], f"{entity['id']}{pid}x{number}"):
                yield f"{node} <http://www.wikidata.org/prop/statement/{pid}> {value} ."
                if statement["rank"] == best:
                    yield f"{subject} <http://www.wikidata.org/prop/direct/{pid}> {value} ."


def _rdf_value(snak, name):
    if snak["snaktype"] == "somevalue":
        return f"<http://www.wikidata.org/.well-known/genid/{name}>"
    value = snak.get("datavalue", {}).get("value")
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value and value.get("entity-type") == "item":
        return f"<http://www.wikidata.org/entity/Q{value['numeric-id']}>"
    return None


def _term(language, value):
    return {"language": language, "value": value}


def _snak(datatype, kind, value):
    return {"snaktype": "value", "datavalue": {"value": value, "type": kind}, "datatype": datatype}


def _as_snak(value):
    if isinstance(value, dict):
        return value
    if re.fullmatch(r"Q\d+", value):
        target = {"entity-type": "item", "numeric-id": int(value[1:]), "id": value}
        return _snak("wikibase-item", "wikibase-entityid", target)
    return _snak("url" if value.startswith("http") else "external-id", "string", value)


def _statements(qid, pid, values):
    snaks = [{"property": pid} | _as_snak(value) for value in (values if isinstance(values, list) else [values])]
    ranks = [snak.pop("rank", "normal") for snak in snaks]
    return [
        {"mainsnak": snak, "type": "statement", "id": f"{qid}${pid}-{number}", "rank": rank}
        for number, (snak, rank) in enumerate(zip(snaks, ranks, strict=True))
    ]
