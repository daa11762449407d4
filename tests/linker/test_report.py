"""`linker report`."""

from pathlib import Path

import numpy as np
import pytest
from lxml import html

from linker.report.curves import Scored, calibration, precision_recall
from tests.linker.world import make_world

MARKUP = "<script>alert(1)</script> Xq"


def page_of(run):
    path = run("linker", "report", "imdb", "person", "--classifier", "lr", "--classifier", "nb", "--thesis").stdout
    return html.fromstring(Path(path.strip()).read_text("utf-8"))


def test_the_page_is_whole_and_shows_errors_and_differences_as_text(store, run):
    world = make_world(linked=80, unlinked=60, strangers=200)
    for item in world.items[80:]:
        del item["gender"]
    world.add_item(MARKUP, tid=world.add_record("Wyjh"))
    facts = {"born": ["1950"], "occupations": ["Q33999"]}
    world.add_record("Ida Lowell", **facts)
    world.add_item("Ida Lowell", tid=world.add_record("Jo Hyx"), **facts)
    world.save(store)
    page = page_of(run)
    assert not page.xpath("//script | //link | //*[@src]") and len(page.xpath("//svg")) == 3
    assert len(page.xpath("//*[@id='comparison']//tbody/tr")) == 2
    assert "a gender100%0%" in page.get_element_by_id("warning").text_content().replace("98%", "100%")
    wrong, missed = (table.text_content() for table in page.xpath("//*[@id='errors']//table"))
    assert "Ida Lowell" in wrong and MARKUP in missed and "not found by blocking" in missed
    right_pairs, wrong_pairs, _ = page.xpath("//tr[@id='name_levenshtein']//div/small/text()")
    assert float(right_pairs) > float(wrong_pairs)


@pytest.mark.parametrize("unlinked", [0, 60])
def test_there_is_no_warning_without_a_difference(store, run, unlinked):
    make_world(linked=80, unlinked=unlinked, strangers=200).save(store)
    assert not page_of(run).xpath("//*[@id='warning']")


def test_curves_count_ties_together_and_blocking_misses_as_missed():
    scored = Scored(np.array([0.95, 0.6, 0.6]), np.array([True, True, False]), np.array([10.0, 6, 4]), findable=20)
    np.testing.assert_allclose(precision_recall(scored), [[0.5, 0.8], [1, 0.8]])
    np.testing.assert_allclose(calibration(scored), [[0.6, 0.95], [0.6, 1]])
