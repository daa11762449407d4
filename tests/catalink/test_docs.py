import re

from scripts.write_reference import pages
from tests.catalink.doc_commands import DOCS


def test_the_reference_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m scripts.write_reference"


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS[1:] if f"(docs/{page.name})" not in DOCS[0].read_text("utf-8")] == []


def test_links_within_the_project_lead_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    broken = []
    for page in DOCS:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []
