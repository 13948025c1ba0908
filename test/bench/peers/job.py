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
class Product:
    """The fields of bench::Product."""

    outputs: int
    side: int
    stride: int
    margin: int
    groups: int
    planar: bool
    transposed: bool
    bias: bool
    activation: str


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
    picture: str = ""
    product: Product | None = None

    def __post_init__(self) -> None:
        if isinstance(self.product, dict):
            self.product = Product(**self.product)

    @property
    def stored(self) -> list[int]:
        """The size of an input's tensor."""
        return [self.size[0], self.size[1] * 3 // 2 if self.type == "nv12" else self.size[1]]

    @property
    def side(self) -> int:
        return int(self.values[0])

    @property
    def result(self) -> tuple[list[int], int]:
        """The output's size and channels, for the peers that are given an output."""
        width, height = self.to
        sizes = {"transpose": [height, width], "pad": [width + 16, height + 16]}
        channels = {"grey": 1, "rgba": 4, "decode": 3}
        return sizes.get(self.op, self.to), channels.get(self.op, self.channels)


def time_us(launches: list[Launch], finish: Launch, batch_us: float) -> float:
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
    count = int(min(max(batch_us / batch(2), 1), 1000))
    return statistics.median(batch(count) for _ in range(5))
