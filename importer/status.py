"""What the store holds. Every figure was counted during the import, so no table is read."""

from typing import Any

import click

from records.schema import RECORD
from runtime.output import print_table
from runtime.skipped import describe_skipped
from store.database import DEMO, Store
from store.models import Import
from store.parts import LINKS
from store.row_models import Record


def summary_of(stored: Import) -> str:
    summary = f"{stored.catalog} {stored.part}: {stored.rows:,} rows"
    if not stored.skipped:
        return summary
    return f"{summary}; {sum(stored.skipped.values()):,} skipped ({describe_skipped(stored.skipped)})"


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
    return {"store": store.name, "demo": bool(store.fact(DEMO)), "catalogs": catalogs}


def print_status(store: Store) -> None:
    click.echo(f"Store: {store.name}{' (a demo, with made-up data)' if store.fact(DEMO) else ''}\n")
    imports = _imports(store)
    if not imports:
        click.echo("Nothing is imported; run `importer import CATALOG` first.")
        return
    print_table(["catalog", "part", "rows", "dump of", "imported (UTC)", "skipped"], map(_counts, imports))
    records = [each for each in imports if each.row_model == Record.__tablename__ and each.rows]
    for catalog in dict.fromkeys(each.catalog for each in records):
        click.echo()
        _print_filled(catalog, [each for each in records if each.catalog == catalog])


def _imports(store: Store) -> list[Import]:
    return [stored for stored in store.imports() if stored.catalog != LINKS]


def _counts(stored: Import) -> list[object]:
    dump_date = stored.source_date.date() if stored.source_date else "-"
    skipped = describe_skipped(stored.skipped) or "0"
    return [stored.catalog, stored.part, f"{stored.rows:,}", dump_date, stored.imported_at, skipped]


def _print_filled(catalog: str, imports: list[Import]) -> None:
    fields = [name for name in RECORD.names[1:] if any(each.filled.get(name) for each in imports)]
    rows = ([name, *(f"{each.filled.get(name, 0) / each.rows:.1%}" for each in imports)] for name in fields)
    print_table(["field", *(each.part for each in imports)], rows, f"{catalog}: records that have each field")
