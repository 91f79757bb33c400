"""Whether a page is about its main region, or only has one: recommendations, reviews, a specification."""

from math import exp

from pagefold.extraction.lists.evidence import Evidence

# A logistic model, fitted by benchmarks/list_verdict.py.
_WEIGHTS = Evidence(
    fields=2.83,
    share=0.69,
    fills_page=0.96,
    largest_row=-2.79,
    lead=-0.35,
    menu=0.49,
    terse=-2.29,
    linked=1.8,
    is_specification=-0.99,
    is_alone=0.4,
    in_aside=-3.42,
    side_heading=-0.71,
    has_pager=2.52,
    declares_item=-2.25,
    price_in_lead=-1.42,
    labels_in_lead=-0.83,
)
_BIAS = -4.62
_BARE_LIST = 0.75
_SPECIFICATION = 0.05
_UNEVEN = 0.7


def confidence(evidence: Evidence, weights: Evidence = _WEIGHTS, bias: float = _BIAS) -> float:
    """From 0 to 1, that the page is a list page and this region is its list."""
    if evidence.is_specification:
        return _SPECIFICATION
    odds = bias + sum(weight * value for weight, value in zip(weights, evidence, strict=True))
    return max(1 / (1 + exp(-odds)), _BARE_LIST if _is_bare_list(evidence) else 0)


def _is_bare_list(evidence: Evidence) -> bool:
    """The model knows full pages. On one that holds nothing else, even a short plain table is the list."""
    against = (
        evidence.in_aside,
        evidence.side_heading,
        evidence.declares_item,
        evidence.price_in_lead,
        evidence.largest_row > _UNEVEN,
    )
    return bool(evidence.is_alone) and not any(against)
