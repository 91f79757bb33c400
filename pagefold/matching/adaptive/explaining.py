"""Puts the numbers behind a pair's score into an explanation."""

import numpy as np

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.comparing.measuring import ABSENT, TOP
from pagefold.matching.adaptive.layout import POSITION, Layout
from pagefold.matching.adaptive.numeric.arrays import Ints, sigmoid
from pagefold.matching.adaptive.scoring.model import Scores
from pagefold.matching.adaptive.tables.roster import GROUP, LISTING, PART, are_apart
from pagefold.schemas.entities import Explanation, FieldEvidence, Member
from pagefold.schemas.records import Record

_NOTABLE = 0.5  # log odds
_RARE = 4.0  # nats
_REMARKS = {
    "word": "each has a word that the other lacks",
    "edition": "only one names an edition, a sequel or an accessory",
    "sole difference": "alike but for one part",
    "sole addition": "alike but for an addition",
    "branch": "only one names a branch",
    "variant": "another colour, size or side",
}


def explanation(
    layout: Layout,
    records: tuple[Record, Record],
    comparison: Comparison,
    scores: Scores,
    row: int,
    context: float,
) -> Explanation:
    """`row` is the pair's place in the comparison and the scores."""
    left, right = records
    fields = [_field(layout, records, comparison, scores, row, at) for at in range(len(layout.columns))]
    fields.sort(key=lambda evidence: layout.declared.index(evidence.field))
    baseline = float(scores.baseline[row])
    odds = baseline + context + sum(evidence.share for evidence in fields)
    reasons = []
    if left.listing and left.listing == right.listing:
        reasons.append("They are one listing, which joins them whatever their score.")
    members = Member(left.source, left.id, left.url), Member(right.source, right.id, right.url)
    return Explanation(*members, float(sigmoid(np.array(odds))), baseline, context, fields, reasons)


def standing_reasons(
    edge: np.void | None, odds: float, left: Ints, right: Ints, threshold: float
) -> list[str]:
    """Why two stored records, given by their roster rows, are or are not in one group, beyond their odds."""
    together = left[GROUP] == right[GROUP]
    if edge is not None and edge["verdict"]:
        return []  # the caller knows who decided, and when
    if are_apart(left[PART], right[PART]):
        return ["Their key attributes differ, so they never match."]
    if left[LISTING] and left[LISTING] == right[LISTING]:
        return []
    if edge is None:
        reason = "They are joined through other records." if together else "Others were likelier candidates."
        return [reason] if together or odds > 0 else []
    final, context = float(edge["final"]), float(edge["final"] - edge["odds"])
    told = {
        "Another candidate fits one of them about as well, or better.": context < -_NOTABLE,
        "No other candidate comes close.": context > _NOTABLE,
        "The statistics have moved since they were scored.": abs(odds - float(edge["odds"])) > _NOTABLE,
        "They are joined through other records.": together and final <= threshold,
        "They wait for a person's answer.": not together and 0 < final <= threshold,
        "They are held apart: joining them would join records that conflict.": not together
        and final > threshold,
    }
    return [reason for reason, holds in told.items() if holds]


def _field(
    layout: Layout, records: tuple[Record, Record], comparison: Comparison, scores: Scores, row: int, at: int
) -> FieldEvidence:
    column = layout.columns[at]
    own = [(place, measure) for place, (owner, measure) in enumerate(layout.measures) if owner == at]
    levels = comparison.levels[row]
    graded = [int(levels[place]) for place, measure in own if not measure.marks and levels[place] != ABSENT]
    remarks = [
        _REMARKS.get(measure.name, f"another {measure.name}")
        for place, measure in own
        if measure.marks and levels[place] < TOP // 2
    ]
    if not graded and scores.agreement[row, at] > 0:
        remarks.append("found in another field")
    elif graded and min(graded) == TOP:
        remarks.append("a rare value" if comparison.information[row, at] >= _RARE else "a common value")
    if column.type == "position":
        remarks.append(f"with {POSITION[1]}, as one position")
    return FieldEvidence(
        column.field,
        records[0].values.get(column.field),
        records[1].values.get(column.field),
        sum(graded) / len(graded) / TOP if graded else None,
        float(scores.agreement[row, at] + sum(scores.penalty[row, place] for place, _ in own)),
        "; ".join(remarks),
    )
