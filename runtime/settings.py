"""Settings, from the environment first and then from one TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any, ClassVar, Self

import platformdirs
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsError

from runtime.errors import CatalinkError, explained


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
        try:
            return cls(**{**_read_table(cls.table), "_env_prefix": prefix, "_env_ignore_empty": True})
        except SettingsError as error:
            raise CatalinkError(
                f"bad setting among the variables {prefix}*: {error}; write a list or a table as JSON"
            ) from None
        except ValidationError as error:
            # Only the key is named: the value may be a secret.
            problem = error.errors()[0]
            key = str(problem["loc"][0])
            reason = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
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
    with explained(f"cannot read {path}", OSError, ValueError):
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if name:
        if not isinstance(table := document.get(name, {}), dict):
            raise CatalinkError(f"cannot read {path}: {name} must be a table, with its keys under [{name}]")
        return table
    return {key: value for key, value in document.items() if not isinstance(value, dict)}
