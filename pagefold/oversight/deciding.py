"""Carries out people's decisions, for the command line and the console alike."""

import asyncio
import getpass
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from pagefold.entities.catalog import Catalog
from pagefold.oversight.deployment import Deployment
from pagefold.oversight.statements import decision_on
from pagefold.schemas.entities import Membership
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.records import Decision, RecordKey, Verdict, key_of

PATIENCE_SECONDS = 10.0  # for a worker to carry out a decision
MOST_PARTED = 200  # members that a record is declared different from when it is taken out
_POLL_SECONDS = 0.05

Question = tuple[RecordKey, RecordKey]


class Decided(Struct):
    state: Literal["applied", "queued"]  # queued: safe on Kafka, but no worker has come to it yet
    decisions: Sequence[Decision]
    memberships: list[Membership]  # where the records are now; a record that is not stored has none


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def made_now(pairs: Iterable[Question], verdict: Verdict, who: str) -> list[Decision]:
    now = datetime.now(UTC)
    return [decision_on(pair, verdict, who, now) for pair in pairs]


def decide(
    deployment: Deployment, decisions: Sequence[Decision], patience: float = PATIENCE_SECONDS
) -> Decided:
    """Raises RefusedError, and changes nothing, if any of them contradicts another decision."""
    catalog = deployment.catalog()
    applied = True
    if catalog.published:
        catalog.check(decisions)
        _send(deployment, decisions)
        applied = _wait(catalog, decisions, patience)
    else:
        from pagefold.stages.runner import Runner

        with deployment.store.sole_writer():
            catalog.check(decisions)
            Runner(catalog.config, deployment.store).decide(decisions)
    keys = list(dict.fromkeys(key for each in decisions for key in (each.left, each.right)))
    return Decided("applied" if applied else "queued", decisions, catalog.memberships(keys))


def pairs_that_hold(catalog: Catalog, key: RecordKey) -> list[Question]:
    """The pairs to call different so that a record leaves its entity. Copies of its listing go with it."""
    placed = catalog.need(key)
    linked = [key_of(link.right) for link in catalog.links([key]) if link.right_entity == placed.entity]
    members = {key_of(record): record for record in catalog.members(placed.entity, 10 * MOST_PARTED)}
    others = [other for other in dict.fromkeys([*linked, *members]) if other != key]
    if not others:
        raise RefusedError(f"{key} is the only member of {placed.entity}")
    listing = placed.record.listing
    copies = {other for other, record in members.items() if listing and record.listing == listing}
    strangers = [other for other in others if other not in copies]
    return [(key, other) for other in (strangers or others)[:MOST_PARTED]]


def _send(deployment: Deployment, decisions: Sequence[Decision]) -> None:
    if deployment.cluster is None:
        raise PagefoldError(
            f"{deployment.store.name} belongs to workers on Kafka, so decisions go through the broker: "
            "give --broker HOST:PORT, or set PAGEFOLD_BROKER"
        )
    from pagefold.streams.decisions import send_decisions

    asyncio.run(send_decisions(deployment.cluster, list(decisions)))


def _wait(catalog: Catalog, decisions: Sequence[Decision], patience: float) -> bool:
    """A shard takes decisions in order, so the last one tells of all."""
    deadline = time.monotonic() + patience
    while decisions and not catalog.has_applied(decisions[-1]):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
