"""Answering the batches that wait as one: most of a small batch's time goes into starting each kernel."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice

import pyarrow as pa

from linker.serving.answers import Answer, Answerer

Answers = list[list[Answer]]


class Pool:
    """No batch waits for company, and none gets other answers for it."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer, self.look_up = answerer, answerer.look_up
        self._waiting: list[tuple[pa.Table, Sequence[int], Future[Answers]]] = []
        self._turn = threading.Lock()

    def answer(self, queries: pa.Table, limits: Sequence[int]) -> Answers:
        result: Future[Answers] = Future()
        self._waiting.append((queries, limits, result))
        with self._turn:
            if not result.done():
                self._answer_waiting()
        return result.result()

    def _answer_waiting(self) -> None:
        tables, limits, results = zip(*(self._waiting.pop(0) for _ in range(len(self._waiting))), strict=True)
        try:
            queries = pa.concat_tables(tables).combine_chunks()
            answers = iter(self._answerer.answer(queries, [each for batch in limits for each in batch]))
        except Exception as error:
            for result in results:
                result.set_exception(error)
        else:
            for batch, result in zip(limits, results, strict=True):
                result.set_result(list(islice(answers, len(batch))))
