"""Short texts that change whenever their subject does, so that work is reused only while it still holds."""

import hashlib
import json
from functools import cache
from importlib.resources import files
from pathlib import Path

_LENGTH = 24


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:_LENGTH]


def of_content(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_stamps(path: Path) -> str:
    """Of a file or a folder, without reading it. No program can set the time of the last status change back."""
    members = sorted(path.rglob("*")) if path.is_dir() else [path]
    stats = {each.resolve(): each.stat() for each in members if each.is_file()}
    return fingerprint([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()])


@cache
def of_code(*parts: str) -> str:
    """Of the source and data of packages and modules, such as "records" and "linker/pairing/profiles.py"."""
    root = Path(str(files("runtime"))).parent
    found = [each for part in parts for each in (root / part, *sorted((root / part).rglob("*")))]
    return fingerprint([of_content(each) for each in found if each.suffix in (".py", ".toml")])
