"""A classifier with its parameters, as the user gives them: `--classifier vs --param rf.n_estimators=100`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from linker.classifiers import registry
from linker.classifiers.registry import ENSEMBLES, GATE, MEMBERS, NETWORKS, STACKS, canonical_name, make_classifier
from runtime.errors import CatalinkError, explained
from runtime.progress import note

MOST_MEMBERS = 25

_WORDS = {"none": None, "null": None, "true": True, "false": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "a word", tuple: "whole numbers"}


@dataclass(frozen=True)
class Choice:
    """A parameter of an ensemble's member has the key "member.parameter"."""

    name: str
    params: Mapping[str, Any] = field(default_factory=dict)

    def make(self) -> Any:
        own: dict[str, Any] = {}
        for key, value in self.params.items():
            member, _, parameter = key.rpartition(".")
            (own.setdefault("member_params", {}).setdefault(member, {}) if member else own)[parameter] = value
        return make_classifier(self.name, own)

    def changed(self, params: Mapping[str, Any]) -> "Choice":
        return Choice(self.name, {**self.params, **params})

    @property
    def parts(self) -> list[str]:
        """The plain classifiers that it is made of."""
        if self.name not in ENSEMBLES:
            return [self.name]
        return [*self.params.get("members", MEMBERS), *([GATE] if self.name in STACKS else [])]

    @property
    def needs_networks(self) -> bool:
        return any(part in NETWORKS for part in self.parts)

    @property
    def options(self) -> str:
        """The parameters as they would be typed."""
        return " ".join(f"--param {key}={as_typed(value)}" for key, value in self.params.items())

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Each library finds fault with a parameter's value in its own way, and only once training starts."""
        with explained(f"cannot train {self.name} with {self.options}", *([Exception] if self.params else [])):
            yield


def choose(names: Sequence[str], params: Sequence[str] = ()) -> list[Choice]:
    """Each KEY=VALUE goes to every classifier that has the key. `all` leaves out what is not installed, and says so."""
    named = [canonical_name(name) for name in names if name.lower() != registry.ALL]
    every = [name for name in registry.KINDS if name not in registry.ONLY_BY_NAME]
    chosen = list(dict.fromkeys(every + named if len(named) < len(names) else named))
    choices = [Choice(name) for name in chosen]
    # The members come first, since they decide which other keys there are.
    for key, text in sorted(map(_split, params), key=lambda pair: pair[0] != "members"):
        found = [_setting(choice, key, text) for choice in choices]
        if not any(found):
            known = dict.fromkeys(each for choice in choices for each in _defaults(choice))
            raise CatalinkError(f"{', '.join(chosen)} has no parameter {key!r}; choose from {', '.join(known)}")
        choices = [choice.changed(setting) for choice, setting in zip(choices, found, strict=True)]
    return _installed(choices, named)


def choose_one(name: str, params: Sequence[str] = ()) -> Choice:
    return choose([canonical_name(name)], params)[0]


def as_typed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _installed(choices: list[Choice], named: list[str]) -> list[Choice]:
    lacking = [choice.name for choice in choices if choice.needs_networks and not registry.has_networks()]
    if set(lacking) & set(named):
        registry.require_networks()
    if lacking:
        note(f"Left out {', '.join(lacking)}: {registry.NETWORKS_MISSING}.")
    return [choice for choice in choices if choice.name not in lacking]


def _split(param: str) -> tuple[str, str]:
    key, _, text = (part.strip() for part in param.partition("="))
    if not key or not text:
        raise CatalinkError(f"a parameter is given as KEY=VALUE, not as {param!r}")
    owner, _, parameter = key.lower().rpartition(".")
    return f"{canonical_name(owner)}.{parameter}" if owner else parameter, text


def _defaults(choice: Choice) -> dict[str, Any]:
    own = {key: value for key, value in make_classifier(choice.name).get_params().items() if key != "member_params"}
    members = choice.parts if choice.name in ENSEMBLES else []
    return own | {f"{name}.{key}": value for name in members for key, value in _defaults(Choice(name)).items()}


def _setting(choice: Choice, key: str, text: str) -> dict[str, Any]:
    """Empty if the classifier has no such key."""
    wanted = key.removeprefix(f"{choice.name}.")
    return {each: _value(each, text, default) for each, default in _defaults(choice).items() if each.lower() == wanted}


def _value(key: str, text: str, default: Any) -> Any:
    if key == "members":
        return _members(text)
    value = tuple(map(_scalar, _entries(text))) if isinstance(default, tuple) else _scalar(text)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    is_whole = not isinstance(value, tuple) or all(type(each) is int for each in value)
    if default is not None and (type(value) is not type(default) or not is_whole):
        raise CatalinkError(f"{key} must be {_EXPECTED[type(default)]}, like {as_typed(default)}, not {text!r}")
    return value


def _members(text: str) -> tuple[str, ...]:
    members = tuple(map(canonical_name, _entries(text)))
    if not 0 < len(members) <= MOST_MEMBERS or set(members) & set(ENSEMBLES):
        raise CatalinkError(f"an ensemble has 1 to {MOST_MEMBERS} members, and none of them is an ensemble")
    return members


def _entries(text: str) -> list[str]:
    return text.strip("[]()").replace(",", " ").split()


def _scalar(text: str) -> Any:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return _WORDS.get(text.lower(), text.lower())
