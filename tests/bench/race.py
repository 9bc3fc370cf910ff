"""Times searches against each other, so that a noisy machine slows all of them alike."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from galleries import Ids, Rows

TURN_SECONDS = 0.05
BATCH = 64


@dataclass(frozen=True)
class Call:
    """A search with its queries converted and its outputs allocated. Only `run` is timed."""

    run: Callable[[], Any]
    best_ids: Callable[[Any], Any]  # Takes what `run` returned.
    borrowed: object = None  # Memory that `run` has only a pointer to.


@dataclass(frozen=True)
class Contender:
    name: str
    prepare: Callable[[Rows], Call]

    def best_ids(self, queries: Rows) -> Ids:
        calls = (self.prepare(queries[start : start + BATCH]) for start in range(0, len(queries), BATCH))
        return np.concatenate([np.array(call.best_ids(call.run()), np.int64).ravel() for call in calls])


def seconds_a_call(calls: Sequence[Call]) -> float:
    runs = [call.run for call in calls]
    start = time.perf_counter()
    for run in runs:
        run()
    return (time.perf_counter() - start) / len(runs)


def race(
    contenders: Sequence[Contender],
    queries: Rows,
    batch: int,
    rounds: int,
    before_each: Callable[[], object] | None = None,
) -> list[float]:
    """Returns each contender's median seconds a call. They take turns, on queries that change from round to round.

    A turn lasts at least one call. With `before_each` it is exactly one call, straight after that function.
    """
    starts = range(0, len(queries) - batch + 1, batch)[:512]
    calls = [[contender.prepare(queries[start : start + batch]) for start in starts] for contender in contenders]
    lengths = [1] * len(calls)
    if before_each is None:
        for place, own in enumerate(calls):
            if seconds_a_call(own[:1]) < TURN_SECONDS:  # The first call is cold, so the next ones set the length.
                lengths[place] = max(1, int(TURN_SECONDS / seconds_a_call(own[:3])))
    times: list[list[float]] = [[] for _ in calls]
    for number in range(rounds):
        for own, length, record in zip(calls, lengths, times, strict=True):
            turn = [own[(number * length + i) % len(own)] for i in range(length)]
            if before_each:
                before_each()
            record.append(seconds_a_call(turn))
    return [statistics.median(record) for record in times]
