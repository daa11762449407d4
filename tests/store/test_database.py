import importlib
import pkgutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

import store
from runtime.errors import CatalinkError
from store.database import Store, open_store
from store.models import Base
from tests.store.test_imports import PEOPLE, ids, named, write


def test_the_migrations_match_the_models(any_store):
    for module in pkgutil.iter_modules(store.__path__):  # A model registers itself when it is imported.
        importlib.import_module(f"store.{module.name}")
    with any_store.backend.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_migration_that_was_cut_short_is_finished(any_store):
    any_store.set_fact("kept", 1)
    with any_store.session() as session:
        session.execute(text("DROP TABLE imports"))
        session.execute(text("DELETE FROM alembic_version"))
    reopened = open_store()
    assert (reopened.imports(), reopened.fact("kept")) == ([], 1)


def test_a_store_from_a_newer_version_is_left_alone(any_store):
    with any_store.session() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CatalinkError, match="newer catalink"):
        open_store()


def test_facts_are_kept_by_exact_name(any_store):
    any_store.set_fact("name", 1)
    any_store.set_fact("name", {"text": "😀"})
    assert (open_store().fact("name"), any_store.fact("NAME")) == ({"text": "😀"}, None)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hunter2", "not a URL"),
        ("postgresql://me:hunter2@db/catalink", "SQLite and MariaDB"),
        ("mysql://me:hunter2@db", "names no database"),
        ("sqlite://", "names no database"),
        ("mysql://me:hunter2@localhost/catalink?unix_socket={folder}/absent", "cannot use the store"),
        ("mysql://me@localhost/catalink?unix_socket={folder}/absent&password=hunter2", "cannot use the store"),
        ("mysql://me:hunter2@localhost/catalink?unix_socket={folder}/absent&colour=red", "colour"),
        ("mysql://me:hunter2@localhost/catalink?unix_socket={folder}/absent&read_timeout=soon", "cannot be used"),
        ("mysql://me:hunter2@localhost/catalink?unix_socket={folder}/absent&connect_timeout=0", "cannot be used"),
        ("sqlite://me:hunter2@host/{folder}/store", "cannot be used"),
        ("sqlite+other:///{folder}/store", "cannot be used"),
        ("sqlite:///{folder}/notes.txt", "not a database"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(tmp_path, url, cause):
    (tmp_path / "notes.txt").write_text("Some notes, and no database at all.\n" * 10)
    with pytest.raises(CatalinkError, match=cause) as caught:
        Store(tmp_path, url.format(folder=tmp_path))
    assert "hunter2" not in str(caught.value)


def test_a_workspace_may_have_any_name(tmp_path):
    opened = Store(tmp_path / "my 100% [new] wörk?space#1")
    write(opened, PEOPLE, named("a"))
    write(opened, PEOPLE, named("b"))
    assert ids(opened) == ["b"]
    assert [path.name for path in tmp_path.iterdir()] == ["my 100% [new] wörk?space#1"]


@pytest.mark.parametrize("any_store", ["mariadb"], indirect=True)
def test_a_connection_to_mariadb_is_used_again_and_replaced_when_lost(any_store):
    engine, made = any_store.backend.engine, []
    event.listen(engine, "connect", lambda *_: made.append(1))
    for _ in range(5):
        any_store.imports()
    assert not made

    with any_store.lock("test", "testing"), open_store().session() as session:
        others = "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id != CONNECTION_ID()"
        for number in session.scalars(text(others)).all():
            session.execute(text(f"KILL {number}"))
    assert any_store.imports() == []
