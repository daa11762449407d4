"""The review page for pairs of rows, which writes the labels of `linker match` and `linker dedupe`."""

import threading
from pathlib import Path
from typing import Any

from flask import Blueprint, render_template

from catalink.web.views import Decision, Side, cell, posted, strongest
from linker.tables.labelling import Labelling, Question


def labelling_pages(labelling: Labelling) -> Blueprint:
    pages, lock = Blueprint("labelling", __name__), threading.Lock()

    def state() -> dict[str, Any]:
        question = labelling.next()
        sides = _sides(labelling, question) if question else []
        return {"path": labelling.path, "counts": labelling.counts(), "sides": sides}

    @pages.get("/label")
    def page() -> str:
        with lock:
            return render_template("label.html", **state())

    @pages.post("/label")
    def decide() -> dict[str, Any]:
        decision = posted(Decision, "verdict")
        with lock:
            before = labelling.record((decision.left, decision.right), decision.verdict)
            return {"before": before, "html": render_template("label_card.html", **state())}

    return pages


def _sides(labelling: Labelling, question: Question) -> list[Side]:
    left, right = (Path(labelling.task.sources[at]).name for at in (0, -1))
    ours = {title: cell(values[0]) for title, values in question.values.items()}
    theirs = {title: cell(values[1], question.marks.get(title, "")) for title, values in question.values.items()}
    reasons = strongest((points, subject, "") for subject, points in question.reasons.items())
    return [
        Side(left, question.ids[0], None, ours),
        Side(right, question.ids[1], None, theirs, question.score, reasons),
    ]
