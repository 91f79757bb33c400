"""The review queue, and decisions."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from pagefold.console.api.calls import Call, Endpoint
from pagefold.oversight.deciding import MOST_PARTED, Question, decide, made_now, pairs_that_hold, user_name
from pagefold.oversight.statements import Who, statement_of
from pagefold.schemas.records import RecordKey, Verdict, key_of

_PATIENCE_SECONDS = 5.0
_MOST_DECISIONS_READ = 5000


class Portion(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 10


class Pair(Struct):
    left: RecordKey
    right: RecordKey


class Answer(Struct, forbid_unknown_fields=True):
    pairs: Annotated[list[Pair], Meta(min_length=1, max_length=MOST_PARTED)]
    verdict: Verdict
    who: Who | None = None


class TakeOut(Struct, forbid_unknown_fields=True):
    record: RecordKey
    who: Who | None = None


def reviews(call: Call) -> object:
    catalog = call.deployment.catalog()
    queue = catalog.reviews(call.query(Portion).limit)
    keys = [key_of(side) for review in queue for side in (review.evidence.left, review.evidence.right)]
    return {
        "waiting": sum(totals.reviews for totals in catalog.totals()),
        "reviews": queue,
        "memberships": catalog.memberships(keys),
    }


def decisions(call: Call) -> object:
    found = call.deployment.catalog().decisions(_MOST_DECISIONS_READ)
    newest = found[::-1][: call.query(Portion).limit]
    return {"decisions": list(map(statement_of, newest)), "complete": len(found) < _MOST_DECISIONS_READ}


def answer(call: Call) -> object:
    given = call.body(Answer)
    pairs = [(pair.left, pair.right) for pair in given.pairs]
    if given.verdict != "undo":  # a decision outlasts its records, and can be undone without them
        catalog = call.deployment.catalog()
        for key in {key for pair in pairs for key in pair}:
            catalog.need(key)
    return _decide(call, pairs, given.verdict, given.who)


def take_out(call: Call) -> object:
    given = call.body(TakeOut)
    return _decide(call, pairs_that_hold(call.deployment.catalog(), given.record), "different", given.who)


def _decide(call: Call, pairs: Sequence[Question], verdict: Verdict, who: str | None) -> object:
    decided = decide(call.deployment, made_now(pairs, verdict, who or user_name()), _PATIENCE_SECONDS)
    return {
        "state": decided.state,
        "decisions": list(map(statement_of, decided.decisions)),
        "memberships": decided.memberships,
    }


ENDPOINTS = [
    Endpoint("GET", "/api/reviews", reviews),
    Endpoint("GET", "/api/decisions", decisions),
    Endpoint("POST", "/api/decisions", answer, writes=True),
    Endpoint("POST", "/api/take-out", take_out, writes=True),
]
