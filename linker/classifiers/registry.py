"""The classifiers by name."""

import pkgutil
from typing import Any

from runtime.errors import CatalinkError

DEFAULT = "lightgbm"

_LOCATIONS = {DEFAULT: "linker.classifiers.boosted:BoostedTrees"}


def canonical_name(name: str) -> str:
    if name.lower() not in _LOCATIONS:
        raise CatalinkError(f"unknown classifier {name!r}; choose from {', '.join(_LOCATIONS)}")
    return name.lower()


def make_classifier(name: str) -> Any:
    """An unfitted estimator. Its module loads only now, since some are slow to import."""
    return pkgutil.resolve_name(_LOCATIONS[canonical_name(name)])()
