"""Small dumps of Wikipedia, from a dictionary of titles and wikitext.

import_pages(store, tmp_path, {"Paris": "A city in [[France]].", "Paname": "#REDIRECT [[Paris]]"}, {"Paris": "Q90"})
"""

import bz2
import gzip
import re
from xml.sax.saxutils import escape, quoteattr

from importer.wikipedia.importing import import_wikipedia

NAMESPACES = {"Talk": 1, "Wikipedia": 4, "File": 6, "Template": 10, "Category": 14}


def dump_xml(pages, language="en", namespaces=NAMESPACES, first_id=1):
    """Pages get their ids in order."""
    spaces = "".join(f'<namespace key="{key}">{name}</namespace>' for name, key in namespaces.items())
    parts = [
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">\n'
        f"<siteinfo><dbname>{language}wiki</dbname><case>first-letter</case>"
        f'<namespaces><namespace key="0" />{spaces}</namespaces></siteinfo>'
    ]
    for number, (title, text) in enumerate(pages.items(), first_id):
        target = re.match(r"#REDIRECT \[\[([^]#]*)", text)
        redirect = f"<redirect title={quoteattr(target[1])} />" if target else ""
        namespace = namespaces.get(title.partition(":")[0], 0) if ":" in title else 0
        parts.append(
            f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>{redirect}"
            f'<revision><id>{number}</id><text xml:space="preserve">{escape(text)}</text></revision></page>'
        )
    return "\n".join([*parts, "</mediawiki>\n"])


def table_sql(table, rows, language="en"):
    values = ",".join(f"({','.join(map(_sql_value, row))})" for row in rows)
    return (
        f"-- MariaDB dump 10.19\n--\n-- Host: db    Database: {language}wiki\n\n"
        f"CREATE TABLE `{table}` (\n  `page` int(10) unsigned NOT NULL\n);\n"
        + (f"INSERT INTO `{table}` VALUES {values};\n" if values else "")
        + "-- Dump completed on 2026-01-01\n"
    )


def page_props_sql(pages, qids, language="en"):
    rows = [(number, "wikibase_item", qids[title], None) for number, title in enumerate(pages, 1) if title in qids]
    return table_sql("page_props", rows, language)


def write_text(path, text):
    """Compressed as the name says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes({".gz": gzip.compress, ".bz2": bz2.compress}.get(path.suffix, bytes)(text.encode()))
    return path


def write_dumps(folder, pages, qids=None, language="en"):
    """The paths of the pages and of page_props."""
    return [
        write_text(folder / f"{language}wiki-pages-articles.xml", dump_xml(pages, language)),
        write_text(folder / f"{language}wiki-page_props.sql.gz", page_props_sql(pages, qids or {}, language)),
    ]


def import_pages(store, folder, pages, qids=None, language="en"):
    return import_wikipedia(store, language, write_dumps(folder, pages, qids, language))


def _sql_value(value):
    if isinstance(value, str):
        return "'" + re.sub(r"""['"\\]""", r"\\\g<0>", value).replace("\n", "\\n") + "'"
    return "NULL" if value is None else str(value)
