"""Evidence as text for a terminal."""

from pagefold.entities.explaining import MATCH, Account
from pagefold.schemas.entities import Explanation
from pagefold.schemas.records import Price, Value, key_of

_MOST_CHARACTERS = 70


def value_text(value: Value | None) -> str:
    if value is None:
        return "(none)"
    if isinstance(value, Price):
        return f"{value.amount:.2f} {value.currency or ''}".strip()
    text = "; ".join(map(value_text, value)) if isinstance(value, tuple) else str(value)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"


def evidence_text(evidence: Explanation) -> str:
    """A line for each part of the score. The parts are log odds, and add up."""
    width = max(len(name) for name in ["baseline", *(field.field for field in evidence.fields)])
    lines = [f"  probability {evidence.probability:.3f}, from these log odds:"]
    for field in evidence.fields:
        alike = "" if field.similarity is None else f"similarity {field.similarity:.2f}"
        notes = ", ".join(filter(None, [alike, field.remark]))
        values = f"{value_text(field.left)}  |  {value_text(field.right)}"
        lines.append(
            f"  {field.share:+7.2f}  {field.field:{width}}  {values}{f'  ({notes})' if notes else ''}"
        )
    lines.append(f"  {evidence.baseline:+7.2f}  {'baseline':{width}}  before any field is compared")
    lines.append(f"  {evidence.context:+7.2f}  {'context':{width}}  against each record's other candidates")
    return "\n".join([*lines, *(f"  {reason}" for reason in evidence.reasons)])


def account_text(account: Account) -> str:
    evidence = account.evidence
    pair = f"{key_of(evidence.left)} and {key_of(evidence.right)}"
    if account.same_entity:
        lines = [f"{pair} are one entity, {account.left_entity}.", evidence_text(evidence)]
    else:
        lines = [
            f"{pair} are apart, in {account.left_entity} and {account.right_entity}.",
            evidence_text(evidence),
        ]
        if evidence.probability >= MATCH and not evidence.reasons:
            lines.append("  the pair speaks for a match, but their entities' other members do not")
    lines += [
        f"  joined through {key_of(link.left)} and {key_of(link.right)} ({link.probability:.3f})"
        for link in account.through
    ]
    return "\n".join(lines)
