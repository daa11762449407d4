"""Fixtures for every test: an empty workspace, a store on each engine, and the command line."""

import getpass
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pymysql
import pytest
from click.testing import CliRunner
from hypothesis import settings

from catalink.cli import main
from store.database import open_store

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the tests' names, and compressed bytes hold the time at which they were made."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own workspace or settings."""
    for name in [name for name in os.environ if name.startswith("CATALINK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def mariadb_socket():
    server = shutil.which("mariadbd", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if not server:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mariadb-server is not installed")
    # pytest's own temporary folders have paths too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "socket"
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            f"--tmpdir={folder}",
        ]
        install = [
            "mariadb-install-db",
            *options,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        ]
        subprocess.run(install, check=True, capture_output=True)
        command = [server, *options, f"--socket={socket}", "--skip-networking"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 60
                while not socket.exists():
                    assert process.poll() is None and time.monotonic() < deadline, "MariaDB did not start"
                    time.sleep(0.1)
                yield socket
            finally:
                process.kill()


@pytest.fixture(params=["sqlite", "mariadb"])
def any_store(request, monkeypatch):
    """An empty store on each engine in turn. Commands run in the test use it too."""
    if request.param == "mariadb":
        socket, database = request.getfixturevalue("mariadb_socket"), f"test_{secrets.token_hex(4)}"
        with pymysql.connect(unix_socket=str(socket), user="root") as connection:
            # The worst default that a server may have: the tables must not inherit it.
            connection.cursor().execute(f"CREATE DATABASE {database} CHARACTER SET latin1")
        options = f"unix_socket={socket}&ssl_disabled=1"  # Else each command reads the system's certificates.
        monkeypatch.setenv("CATALINK_DB", f"mysql+pymysql://root@localhost/{database}?{options}")
    return open_store()


@pytest.fixture
def store():
    """An empty store on SQLite."""
    return open_store()


@pytest.fixture
def run():
    """`run("linker", "train", ...)` runs a command here, and checks its exit code (`code=`, 0 by default)."""

    def run_command(*arguments, code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run_command
