"""Runs of different lengths, kept in one flat array."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagefold.matching.adaptive.numeric.arrays import Bytes, Ints
from pagefold.matching.adaptive.numeric.kernels import kernel, step


class Ragged(NamedTuple):
    values: NDArray[Any]
    bounds: Ints  # run n is `values[bounds[n] : bounds[n + 1]]`

    @classmethod
    def of(cls, runs: Sequence[bytes], kind: type[np.generic] = np.uint8) -> "Ragged":
        bounds = np.fromiter(accumulate(map(len, runs), initial=0), np.int64, len(runs) + 1)
        return cls(np.frombuffer(bytearray().join(runs), np.uint8), bounds).viewed(kind)

    @classmethod
    def gathered(cls, source: Bytes, starts: Ints, lengths: Ints) -> "Ragged":
        return cls(*_gather(source, starts, lengths))

    def viewed(self, kind: type[np.generic]) -> "Ragged":
        """Runs of bytes, as runs of wider values."""
        values = self.values.view(kind)
        return Ragged(values, self.bounds // values.itemsize)

    def lengths(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def followed_by(self, other: "Ragged") -> "Ragged":
        bounds = np.concatenate((self.bounds[:-1], other.bounds + len(self.values)))
        return Ragged(np.concatenate((self.values, other.values)), bounds)

    def packed(self) -> list[bytes]:
        whole = self.values.tobytes()
        return [whole[start:end] for start, end in pairwise((self.bounds * self.values.itemsize).tolist())]


@step
def copy_bytes(source: Bytes, target: Bytes) -> int:
    """Returns how many they are."""
    for at in range(len(source)):
        target[at] = source[at]
    return len(source)


@kernel
def _gather(source: Bytes, starts: Ints, lengths: Ints) -> tuple[Bytes, Ints]:
    bounds = np.zeros(len(starts) + 1, np.int64)
    for run in range(len(starts)):
        bounds[run + 1] = bounds[run] + lengths[run]
    values = np.empty(bounds[-1], np.uint8)
    for run in range(len(starts)):
        copy_bytes(source[starts[run] : starts[run] + lengths[run]], values[bounds[run] :])
    return values, bounds
