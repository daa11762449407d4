"""Small made-up tables."""

from functools import cache

import numpy as np
import pandas as pd

from scripts.make_people_table import people

MEMBERS = """\
id,name,born,city,phone,fee
001,Maria García,1980-03-14,Madrid,+34 912 345 678,12.5
002,"García, María",1980-03-14,Madrid,912345678,12.5
003,John Smith,1975-11-02,Leeds,0113 496 0000,30
004,Jon Smith,1975-11-02,Leeds,,30
005,John Smith,1991-06-25,Perth,08 5550 1234,7.25
006,Na,1988-01-30,Seoul,02 312 3456,9
007,Na,1988-01-30,Seoul,02 312 3456,9
008,Null,1969-07-21,Boston,617 555 0199,15
009,Null,1969-07-21,Boston,617 555 0199,
=1+1,Ödön Horváth,1901-12-09,Rijeka,051 555 010,40
"""
CLUSTERS = [1, 1, 2, 2, 3, 4, 4, 5, 5, 6]


@cache
def two_tables():
    """People under other headers on each side, and the true pairs."""
    table = people(1200).rename_axis("id").reset_index()
    is_first = ~table["person"].duplicated()
    left, right = table[is_first], table[~is_first].drop_duplicates("person")
    truth = left.merge(right, on="person")[["id_x", "id_y"]].set_axis(["left_id", "right_id"], axis=1)
    right = right.assign(first_name=right["first_name"].fillna("") + " " + right["surname"].fillna(""))
    headers = {"first_name": "Full name", "born": "DOB", "address": "Where", "city": "Town", "phone": "Tel"}
    return left.drop(columns="person"), right.drop(columns=["person", "surname"]).rename(columns=headers), truth


def labelled(truth):
    wrong = truth.assign(right_id=np.roll(truth["right_id"], 1), label=0)
    return pd.concat([truth.assign(label=1), wrong], ignore_index=True)


def f1(found, truth):
    said = found[found["score"] >= 0.5]
    return 2 * len(said.merge(truth)) / (len(said) + len(truth))


def pairwise_f1(clusters, truth):
    same = [np.triu(np.equal.outer(*[np.asarray(each)] * 2), 1) for each in (clusters, truth)]
    return 2 * (same[0] & same[1]).sum() / (same[0].sum() + same[1].sum())
