"""The fitted numbers of the scorer. `benchmarks/matching/fit.py` writes parameters.json."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct


class Parameters(Struct, forbid_unknown_fields=True):
    """The defaults are where fitting starts, and what it is drawn back to."""

    # Evidence
    bias: float = 2.0
    gain: float = 0.7  # log odds for one nat of information
    too_little: float = 0.5  # more log odds lost for each nat that is lacking to single out a record
    enough: float = 0.0  # nats above singling out a record, where that begins
    home: float = 0.5  # what is left of the evidence of a place, for people and things that share places
    maker: float = 0.5  # the same for an organization or a person, beside the title of something of theirs
    knee: float = 1.5  # nats beyond uniqueness at which one topic's evidence has halved its slope
    echo: float = 0.5  # how far the measures of one field repeat each other
    # Base rates
    by_coverage: float = 0.5  # raises the odds across sources as fewer records lack a partner there
    same_source: float = 5.0  # taken off a pair inside a source that does not repeat itself
    # Context
    rival: float = 0.5  # the weight of a rival's own odds
    beaten: float = 0.5  # the weight of a rival's lead
    taken: float = 1.0  # how far a rival is discounted for having a better partner
    margin: float = 0.1  # the weight of a lead over the next best
    margin_by_coverage: float = 0.1  # and more of it, where most records have a partner
    floor: float = -10.0  # a weaker rival counts as this
    # Learning
    forgiveness: float = 0.5  # how much of a measure's own penalty is lifted when its reliability is judged
    generosity: float = -1.0  # log odds added to every pair then
    noise: float = 0.1  # nats of surprise that even the most reliable measure is allowed
    sharpest: float = 1.5  # the most that a reliable measure's penalty is multiplied by
    overlap: float = 0.5  # how far measures that fail together are discounted
    # Logarithms of factors on what kinds.py assumes. By type:
    strengths: dict[str, float] = {}
    trusts: dict[str, float] = {}  # of how far its penalties follow the stream
    # By "type.measure":
    weights: dict[str, float] = {}
    slopes: dict[
        str, float
    ] = {}  # of a part of the penalty that is in proportion to the level, and is not learned
    cautions: dict[str, float] = {}  # of the whole penalty, while there are few records


@cache
def fitted_parameters() -> Parameters:
    return msgspec.json.decode(files(__package__).joinpath("parameters.json").read_bytes(), type=Parameters)
