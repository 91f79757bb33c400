"""How much two numbers count as the same: from 0 to 1."""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Floats

_METRES_PER_DEGREE = 111_200


@np.errstate(all="ignore")  # absurd amounts overflow, and then count as far apart
def number_likeness(field_type: str, left: Floats, right: Floats) -> Floats:
    """Of rows of two numbers. NaN where they can't be compared."""
    gap = abs(left - right)
    if field_type == "position":
        metres = np.hypot(gap[:, 0], gap[:, 1] * np.cos(np.radians(left[:, 0]))) * _METRES_PER_DEGREE
        return np.asarray(np.interp(np.log10(metres + 1), (0.5, 3.5), (1, 0)))
    if field_type == "year":
        return np.interp(gap[:, 0], (0, 1, 3), (1, 0.5, 0))
    if field_type == "number":
        share = gap[:, 0] / (np.maximum(abs(left[:, 0]), abs(right[:, 0])) + 1e-12)
        return np.interp(share, (0, 1e-6, 0.02, 0.2), (1, 0.7, 0.5, 0))
    ratio = abs(np.log2(left[:, 0] / right[:, 0]))
    other_currency = left[:, 1] * right[:, 1] * gap[:, 1] > 0
    return np.where(other_currency, np.nan, np.interp(ratio, (0, 0.5, 2), (1, 0.6, 0)))
