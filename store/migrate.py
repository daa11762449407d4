"""Bringing a database's schema up to date. Alembic is slow to import, so it loads only when there is work."""

from pathlib import Path

from sqlalchemy import Engine, inspect, text

from runtime.errors import CatalinkError

_FOLDER = Path(__file__).with_name("migrations")


def is_up_to_date(engine: Engine) -> bool:
    # A revision's file name starts with its number.
    known = sorted(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return False
        stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if stored and stored not in known:
        raise CatalinkError(f"the store has schema {stored}, from a newer catalink; upgrade catalink to open it")
    return stored == known[-1]


def upgrade(engine: Engine, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, revision)
