import json

import click
from click.testing import CliRunner

from runtime.cli import Commands
from runtime.output import print_json, print_table


@click.command()
def unwritable():
    raise PermissionError(13, "Permission denied", "links.csv")


def test_a_failure_of_the_system_is_one_line():
    result = CliRunner().invoke(Commands("test", "", {"go": f"{__name__}:unwritable"}), ["go"])
    assert (result.exit_code, result.stderr) == (1, "Error: links.csv: Permission denied\n")


def test_cells_stay_text_and_whole(capsys):
    print_table(["name"], [["[bold]A[/bold] :smile: \x1b[2J" + "x" * 300]])
    assert "[bold]A[/bold] :smile:  [2J" + "x" * 300 in capsys.readouterr().out


def test_json_is_whole_in_any_locale():
    command = click.command("go")(lambda: print_json(["Zoë 😀 张"]))
    assert json.loads(CliRunner(charset="cp1251").invoke(command).stdout_bytes) == ["Zoë 😀 张"]
