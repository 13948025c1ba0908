"""A case of clops-bench, and the way in which it is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

Launch = Callable[[], object]

# For each way that a peer can do a job, a function that makes a launch on new buffers.
Routes = list[Callable[[], Launch]]

MEAN = (123.675, 116.28, 103.53)
DEVIATION = (58.395, 57.12, 57.375)


@dataclass
class Job:
    """The fields of bench::Job."""

    op: str
    type: str
    size: list[int]
    channels: int
    batch: int
    to: list[int]
    padding: int
    values: list[float]
    sets: int


def time_us(launches: list[Launch], finish: Launch) -> float:
    """The method of timing.hpp."""
    done = 0

    def batch(count: int) -> float:
        nonlocal done
        start = time.perf_counter()
        for i in range(done, done + count):
            launches[i % len(launches)]()
        finish()
        done += count
        return (time.perf_counter() - start) * 1e6 / count

    batch(len(launches))
    count = int(min(max(30_000 / batch(2), 1), 1000))
    return statistics.median(batch(count) for _ in range(5))
