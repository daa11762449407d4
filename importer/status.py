"""What the store holds. Every figure was counted during the import, so no table is read."""

from typing import Any

import click

from records.schema import RECORD
from runtime.errors import CatalinkError
from runtime.output import print_table
from runtime.skipped import describe_skipped
from store.anchors import Dictionary, imported_languages
from store.database import DEMO, Store
from store.models import Import
from store.parts import LINKS
from store.row_models import Record


def summary_of(stored: Import) -> str:
    return _with_skipped(f"{stored.catalog} {stored.part}: {stored.rows:,} rows", stored.skipped)


def summary_of_dictionary(language: str, facts: dict[str, Any]) -> str:
    if "error" in facts:
        return f"wikipedia {language}: {facts['error']}"
    counts = [f"{facts[name]:,} {name}" for name in ("articles", "redirects", "links", "names")]
    if facts["outside"]:
        counts.append(f"{facts['outside']:,} linked pages outside the dump")
    return _with_skipped(f"wikipedia {language}: {', '.join(counts)}, {facts['with_qid']:,} QIDs", facts["skipped"])


def _with_skipped(summary: str, skipped: dict[str, int]) -> str:
    return f"{summary}; {sum(skipped.values()):,} skipped ({describe_skipped(skipped)})" if skipped else summary


def status_of(store: Store) -> dict[str, Any]:
    catalogs: dict[str, dict[str, Any]] = {}
    for stored in _imports(store):
        catalogs.setdefault(stored.catalog, {})[stored.part] = {
            "rows": stored.rows,
            "skipped": stored.skipped,
            "filled": {name: stored.filled.get(name, 0) for name in stored.columns},
            "source": stored.source,
            "source_date": stored.source_date and f"{stored.source_date.isoformat()}Z",
            "imported_at": f"{stored.imported_at.isoformat()}Z",
        }
    status = {"store": store.name, "demo": bool(store.fact(DEMO)), "catalogs": catalogs}
    return status | ({"wikipedia": dictionaries} if (dictionaries := _dictionaries(store)) else {})


def print_status(store: Store) -> None:
    click.echo(f"Store: {store.name}{' (a demo, with made-up data)' if store.fact(DEMO) else ''}\n")
    imports, dictionaries = _imports(store), _dictionaries(store)
    if not imports and not dictionaries:
        click.echo("Nothing is imported; run `importer import CATALOG` first.")
    for language, facts in dictionaries.items():
        imported = f"; imported {facts['imported_at']}" if "imported_at" in facts else ""
        click.echo(f"{summary_of_dictionary(language, facts)}{imported}\n")
    if not imports:
        return
    print_table(["catalog", "part", "rows", "dump of", "imported (UTC)", "skipped"], map(_counts, imports))
    records = [each for each in imports if each.row_model == Record.__tablename__ and each.rows]
    for catalog in dict.fromkeys(each.catalog for each in records):
        click.echo()
        _print_filled(catalog, [each for each in records if each.catalog == catalog])


def _imports(store: Store) -> list[Import]:
    return [stored for stored in store.imports() if stored.catalog != LINKS]


def _dictionaries(store: Store) -> dict[str, dict[str, Any]]:
    found = {}
    for language in imported_languages(store):
        try:
            facts = Dictionary(store, language).facts
            found[language] = {name: value for name, value in facts.items() if name not in ("token", "version")}
        except CatalinkError as error:
            found[language] = {"error": str(error)}
    return found


def _counts(stored: Import) -> list[object]:
    dump_date = stored.source_date.date() if stored.source_date else "-"
    skipped = describe_skipped(stored.skipped) or "0"
    return [stored.catalog, stored.part, f"{stored.rows:,}", dump_date, stored.imported_at, skipped]


def _print_filled(catalog: str, imports: list[Import]) -> None:
    fields = [name for name in RECORD.names[1:] if any(each.filled.get(name) for each in imports)]
    rows = ([name, *(f"{each.filled.get(name, 0) / each.rows:.1%}" for each in imports)] for name in fields)
    print_table(["field", *(each.part for each in imports)], rows, f"{catalog}: records that have each field")
