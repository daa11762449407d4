"""The commands that the docs show: in `sh` blocks, and as the examples of each `--help`."""

import re
import shlex

from scripts.write_reference import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "commands.md"

_COMMAND = re.compile(r"^ *(?:CATALINK_\w+=\S+ )*((?:catalink|importer|linker|ingester) .*)", re.MULTILINE)


def commands_of(page):
    """Each as the arguments of `catalink`, in the page's order."""
    pattern = r"Examples?:\n(.*?)\n\n" if page == REFERENCE else r"```sh\n(.*?)```"
    blocks = "\n".join(re.findall(pattern, page.read_text("utf-8"), re.DOTALL)).replace("\\\n", " ")
    lines = [re.split(r" [|>] ", line.removeprefix("catalink "))[0] for line in _COMMAND.findall(blocks)]
    return [shlex.split(line, comments=True) for line in lines]
