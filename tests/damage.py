"""Seeded damage to sound input. FUZZ_ROUNDS=50 makes the tests that use it try fifty times as many cases."""

import copy
import os
import random

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))

_VALUES = [None, True, 0, -1, 2**63, 1.5, 1e300, "", "x", "Q0", "Q²", "\0", "9" * 5000, [], {}, [[]], [None], {"a": 1}]
_BYTES = [*(bytes([each]) for each in b'\0\xff\n\r",;[]{}-09 '), b"\\ud800", "٣".encode(), b"9" * 30, b"[" * 1000]


def chances(count):
    return map(random.Random, range(count * ROUNDS))


def damaged_json(chance, value):
    """A copy in which one value is dropped or replaced."""
    places = list(_places(root := [copy.deepcopy(value)]))
    parent, key = chance.choice(places)
    if parent is not root and chance.random() < 0.25:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(chance.choice(_VALUES))
    return root[0]


def damaged_bytes(chance, content):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content))
        content = content[:start] + chance.choice(_BYTES) + content[start + chance.choice([0, 1, 1, 7]) :]
    return content


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
