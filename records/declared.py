"""The word lists and declarations under data/."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def declared(name: str) -> dict[str, Any]:
    return tomllib.loads(files("records").joinpath(f"data/{name}.toml").read_text(encoding="utf-8"))


def word_list(name: str) -> list[str]:
    return declared("words")[name].split()
