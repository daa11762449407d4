"""Write docs/commands.md and docs/settings.md from the code. A test fails when they are out of date.

python -m scripts.write_reference
"""

import importlib
import json
from pathlib import Path

import click

from catalink.cli import main as catalink
from runtime.settings import Section

ROOT = Path(__file__).parent.parent

COMMANDS = """# Commands

`importer`, `linker` and `ingester` are commands of their own, and also subcommands of `catalink`. Results go to
standard output; progress, notes and errors go to standard error. The exit code is 1 for a failure, 2 for a wrong
command line, and 3 when a safety check held edits back. This page is each command's `--help`.
"""
SETTINGS = """# Settings

`CATALINK_HOME` names the workspace; by default it is the platform's data folder. Every other setting is a key in the
workspace's `catalink.toml` or an environment variable, which wins. The key `sparql_url` under `[wikidata]` is the
variable `CATALINK_WIKIDATA_SPARQL_URL`, and `contact` is `CATALINK_CONTACT`. In a variable, a list or a table is
written as JSON. No secret is ever taken from an option.

```toml
contact = "https://www.wikidata.org/wiki/User:Example"

[bot]
edits_per_run = 100
```
"""


def help_sections(command, name):
    shown = name.removeprefix("catalink ") if name.split()[1:2] in (["importer"], ["linker"], ["ingester"]) else name
    context = click.Context(command, info_name=shown, help_option_names=["-h", "--help"])
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from help_sections(command.get_command(context, each), f"{name} {each}")
    else:
        context.terminal_width = context.max_content_width = 110
        yield f"\n## {context.info_name}\n\n```\n{command.get_help(context)}\n```\n"


def sections():
    for path in sorted(ROOT.glob("*/**/*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if not module.startswith(("tests", "scripts", ".")) and "(Section):" in path.read_text("utf-8"):
            declared = vars(importlib.import_module(module)).values()
            yield from (each for each in declared if each in Section.__subclasses__() and each.__module__ == module)


def settings_table(section):
    yield f"\n## {f'`[{section.table}]`' if section.table else 'Above the first table'}\n"
    yield "| key | default | |\n|---|---|---|"
    for key, field in section.model_fields.items():
        default = field.get_default(call_default_factory=True)
        yield f"| `{key}` | {'' if default is None else f'`{json.dumps(default)}`'} | {field.description} |"


def pages():
    tables = (line for each in sorted(sections(), key=lambda each: each.table) for line in settings_table(each))
    return {
        ROOT / "docs" / "commands.md": COMMANDS + "".join(help_sections(catalink, "catalink")),
        ROOT / "docs" / "settings.md": SETTINGS + "\n".join(tables) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
