"""Decisions as JSON objects: for the API, and to carry them from one store to another."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from pagefold.entities.catalog import Catalog
from pagefold.schemas.events import DeadLetter
from pagefold.schemas.records import Decision, RecordKey, Verdict

LONGEST_WHO = 200
Who = Annotated[str, Meta(min_length=1, max_length=LONGEST_WHO)]


class Statement(Struct):
    """A line of a file to import."""

    left: RecordKey
    right: RecordKey
    verdict: Literal["same", "different", "unsure"]
    who: Who | None = None
    when: Annotated[datetime, Meta(tz=True)] | None = None


def statement_of(decision: Decision) -> dict[str, object]:
    """As on the decisions topic."""
    return msgspec.structs.asdict(decision)


def decision_on(pair: Iterable[RecordKey], verdict: Verdict, who: str, when: datetime) -> Decision:
    left, right = sorted(pair)
    stamp = when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return Decision(left, right, verdict, who, stamp)


def read_statements(
    catalog: Catalog, lines: Iterable[bytes], name: str, who: str
) -> tuple[list[Decision], list[DeadLetter]]:
    """The decisions that add something to the stored ones, and the lines that can't be taken."""
    now = datetime.now(UTC)
    places: dict[Decision, int] = {}
    problems: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                read = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=Statement)
                pair = read.left, read.right
                places[decision_on(pair, read.verdict, read.who or who, read.when or now)] = number
            except (msgspec.DecodeError, UnicodeDecodeError, OverflowError, RecursionError) as error:
                problems[number] = f"not a decision: {error}"
    news = _news(catalog, list(places))
    contradictions = catalog.contradictions(news)
    problems |= {places[decision]: reason for decision, reason in contradictions.items()}
    refused = [DeadLetter(f"{name}:{number}", reason, "") for number, reason in sorted(problems.items())]
    return [decision for decision in news if decision not in contradictions], refused


def _news(catalog: Catalog, decisions: list[Decision]) -> list[Decision]:
    """Leaves out what is known already, and any "unsure" that would overwrite an answer."""
    stored = catalog.decisions_about(*{decision.left for decision in decisions})
    known = {frozenset((each.left, each.right)): each.verdict for each in stored}
    news = []
    for decision in decisions:
        pair = frozenset((decision.left, decision.right))
        if pair not in known or decision.verdict not in (known[pair], "unsure"):
            known[pair] = decision.verdict
            news.append(decision)
    return news
