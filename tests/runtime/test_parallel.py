import itertools

import pytest

from runtime.parallel import map_partitions, read_ahead, worker_count, write_behind


def test_results_keep_their_order():
    assert list(read_ahead(map_partitions(str, range(100)))) == list(map(str, range(100)))


def test_few_partitions_are_taken_ahead():
    endless = itertools.count()
    next(map_partitions(str, endless))
    assert next(endless) <= worker_count() + 1


def test_a_workers_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(read_ahead(map_partitions(lambda number: 1 / number, [2, 1, 0, 1])))


def test_writes_keep_their_order_and_end_with_the_block():
    written = []
    with write_behind(written.append) as write:
        for number in range(100):
            write(number)
    assert written == list(range(100))


@pytest.mark.parametrize("numbers", [[0, 1, 1], [1, 1, 0]])
def test_no_failed_write_is_lost(numbers):
    with pytest.raises(ZeroDivisionError), write_behind(lambda number: 1 / number) as write:
        for number in numbers:
            write(number)
