"""Settings, from the environment first and then from one TOML file."""

import difflib
import os
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar, Self

import platformdirs
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsError

from runtime.errors import CatalinkError, explained

# The packages that declare them load only when used. A test holds this list to their declarations.
TABLES = (
    "bot",
    "check_urls",
    "cluster",
    "downloads",
    "http",
    "mixnmatch",
    "run",
    "serve",
    "verdicts",
    "wikidata",
    "wikipedia",
)

_LARGEST_FILE = 1 << 20


def workspace() -> Path:
    return Path(os.environ.get("CATALINK_HOME") or platformdirs.user_data_dir("catalink")).expanduser().absolute()


def settings_file() -> Path:
    return workspace() / "catalink.toml"


class Section(BaseSettings):
    """One table of the settings file. Each package declares its own.

    The key `sparql_url` of the table `[wikidata]` is also the variable `CATALINK_WIKIDATA_SPARQL_URL`.
    """

    table: ClassVar[str] = ""

    @classmethod
    def load(cls) -> Self:
        prefix = f"CATALINK_{cls.table.upper()}_" if cls.table else "CATALINK_"
        given = _read_table(cls.table)
        _refuse_mistyped_variables(prefix, cls.model_fields)
        for key in given:
            if key.lower() not in cls.model_fields:
                raise CatalinkError(
                    f"bad setting {key} in {settings_file()}: there is no such setting{_hint(key, cls.model_fields)}"
                )
        try:
            return cls(**{**given, "_env_prefix": prefix, "_env_ignore_empty": True})
        except SettingsError as error:
            raise CatalinkError(
                f"bad setting among the variables {prefix}*: {error}; write a list or a table as JSON"
            ) from None
        except ValidationError as error:
            # Only the key is named: the value may be a secret.
            problem = error.errors()[0]
            key = str(problem["loc"][0])
            reason = problem["msg"]
            raise CatalinkError(f"bad setting {key} ({prefix}{key.upper()} or {settings_file()}): {reason}") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


class General(Section):
    """The keys above the first table."""

    db: SecretStr | None = Field(None, description="A SQLAlchemy URL. By default, SQLite in the workspace.")
    contact: str | None = Field(None, description="Your e-mail address or user page, sent in the User-Agent.")


def _read_table(name: str) -> dict[str, Any]:
    path = settings_file()
    if not path.exists():
        return {}
    with explained(f"cannot read {path}", OSError, ValueError, RecursionError):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"it is over the limit of {_LARGEST_FILE >> 20} MB")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    known = {*TABLES, *(each.table for each in Section.__subclasses__())} - {""}
    for key, value in document.items():
        # Its settings would keep their defaults unnoticed, such as a limit on edits.
        if isinstance(value, dict) and key not in known:
            raise CatalinkError(f"cannot read {path}: there is no table [{key}]{_hint(key, known)}")
    if name:
        if not isinstance(table := document.get(name, {}), dict):
            raise CatalinkError(f"cannot read {path}: {name} must be a table, with its keys under [{name}]")
        return table
    return {key: value for key, value in document.items() if not isinstance(value, dict)}


def _refuse_mistyped_variables(prefix: str, keys: Collection[str]) -> None:
    """Only a near miss is refused: Docker and Kubernetes make up variables after a service's name."""
    for name in [name for name in os.environ if name.startswith(prefix)]:
        if (key := name.removeprefix(prefix).lower()) not in keys and (meant := _nearest(key, keys, 0.85)):
            raise CatalinkError(f"bad setting {name}: there is no such variable; is {prefix}{meant.upper()} meant?")


def _hint(name: str, known: Collection[str]) -> str:
    meant = _nearest(name.lower(), known, 0.7)
    return f"; is {meant} meant?" if meant else f"; choose from {', '.join(sorted(known))}"


def _nearest(name: str, known: Collection[str], likeness: float) -> str | None:
    return next(iter(difflib.get_close_matches(name, known, 1, likeness)), None)
