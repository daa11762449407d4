import signal

import click
import pytest
from click.testing import CliRunner
from sqlalchemy.exc import OperationalError

from runtime.cli import Commands
from runtime.files import written_whole


@click.command()
@click.pass_obj
def command(work):
    work()


def run(work):
    group = Commands("test", "A test.", {"work": f"{__name__}:command"})
    return CliRunner().invoke(group, ["work"], obj=work, catch_exceptions=False)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "Error: out of memory"),
        (RuntimeError("can't start new thread"), "Error: out of memory"),
        (PermissionError(13, "Permission denied", "cache"), "Error: cache: Permission denied"),
        (OperationalError("", None, Exception(0, "")), "Error: cannot use the store: the connection to the server"),
        (OperationalError("SELECT 1", None, Exception("Lost connection")), "Error: cannot use the store: Lost conn"),
    ],
)
def test_an_expected_failure_is_one_line(error, message):
    def fail():
        raise error

    result = run(fail)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and line.startswith(message)


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 1), (signal.SIGTERM, 143)])
def test_a_stopped_command_cleans_up(tmp_path, number, code):
    def write():
        with written_whole(tmp_path / "links.csv") as partial:
            partial.write_text("half")
            signal.raise_signal(number)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    result = run(write)
    signal.signal(signal.SIGINT, usual)

    assert (result.exit_code, len(result.stderr.strip().splitlines()), list(tmp_path.iterdir())) == (code, 1, [])
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
