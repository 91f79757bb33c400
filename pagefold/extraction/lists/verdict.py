"""Whether a page is about its main region, or only has one: recommendations, reviews, a specification."""

from math import exp

from pagefold.extraction.lists.evidence import Evidence

# A logistic model, fitted by benchmarks/list_verdict.py.
_WEIGHTS = Evidence(
    fields=2.8,
    share=0.69,
    fills_page=0.97,
    largest_row=-2.79,
    lead=-0.36,
    menu=0.67,
    terse=-2.29,
    linked=1.8,
    is_specification=-1.0,
    is_menu=-0.53,
    is_alone=0.4,
    in_aside=-3.4,
    side_heading=-0.7,
    has_pager=2.54,
    declares_item=-2.24,
    price_in_lead=-1.44,
    labels_in_lead=-0.82,
)
_BIAS = -4.6
_BARE_LIST = 0.75
_NO_LIST = 0.05
_UNEVEN = 0.7  # the share of a region's text in one row, from which its rows are the boxes of a layout


def confidence(evidence: Evidence, weights: Evidence = _WEIGHTS, bias: float = _BIAS) -> float:
    """From 0 to 1, that the page is a list page and this region is its list."""
    if evidence.is_specification or evidence.is_menu:
        return _NO_LIST
    odds = bias + sum(weight * value for weight, value in zip(weights, evidence, strict=True))
    return max(probability(odds), _BARE_LIST if _is_bare_list(evidence) else 0)


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def _is_bare_list(evidence: Evidence) -> bool:
    """The model knows full pages. On one that holds nothing else, even a short plain table is the list."""
    return bool(evidence.is_alone) and not evidence.is_beside_item and evidence.largest_row <= _UNEVEN
