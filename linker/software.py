"""The code and the libraries that stored results came from. Cheap to import."""

from functools import cache
from importlib.metadata import version

from runtime.fingerprints import fingerprint, of_code

_PACKAGES = ("linker", "records", "store")
_LIBRARIES = (
    "anyascii",
    "catalink",
    "lightgbm",
    "numpy",
    "rapidfuzz",
    "regex",
    "scikit-learn",
    "skops",
    "sudachidict-core",
)


@cache
def software() -> str:
    """Changes with any upgrade that could change a key, a feature or a score."""
    return fingerprint(of_code(*_PACKAGES), list(map(version, _LIBRARIES)))
