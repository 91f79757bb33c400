"""The fitted numbers of the scorer. `benchmarks/matching/fit.py` writes parameters.json."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct


class Parameters(Struct, forbid_unknown_fields=True):
    """The defaults are where fitting starts, and what it is drawn back to."""

    # Evidence
    bias: float = 0.5
    gain: float = 0.8  # log odds for one nat of information
    knee: float = 4.0  # nats beyond uniqueness at which one topic's evidence has halved its slope
    # Base rates
    by_partners: float = 0.8  # the weight of how many partners a record has on average
    by_coverage: float = 0.5  # the weight of how few records lack one, where each has at most one a source
    same_source: float = 2.0  # taken off a pair inside a source that does not repeat itself
    # Context
    rival: float = 0.3  # the weight of a rival's own odds
    beaten: float = 0.5  # the weight of a rival's lead
    taken: float = 1.0  # how far a rival is discounted for having a better partner
    margin: float = 0.1  # the weight of a lead over the next best
    margin_by_coverage: float = 0.2  # and more of it, where most records have a partner
    floor: float = -8.0  # a weaker rival counts as this
    # Learning
    forgiveness: float = 0.5  # how much of a measure's own penalty is lifted when its reliability is judged
    generosity: float = 0.0  # log odds added to every pair then
    trust: float = 1.0  # log odds of the most that the stream may outweigh what is assumed
    overlap: float = 0.5  # how far measures that fail together are discounted
    # Factors, as logarithms, by "type" and "type.measure"; and slopes in log odds, by "type.measure"
    strengths: dict[str, float] = {}
    weights: dict[str, float] = {}
    slopes: dict[str, float] = {}


@cache
def fitted_parameters() -> Parameters:
    return msgspec.json.decode(files(__package__).joinpath("parameters.json").read_bytes(), type=Parameters)
