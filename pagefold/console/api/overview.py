"""The pipeline as a whole: its settings, health, growth, refusals and discoveries."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from pagefold.console.api.calls import Call, Endpoint
from pagefold.discovery.source_log import stored_sources
from pagefold.entities.statistics import Point
from pagefold.oversight.deciding import user_name
from pagefold.oversight.health import Status, assess
from pagefold.oversight.watching import MOST_LETTERS
from pagefold.schemas.events import DeadLetter

_MOST_POINTS = 400
_MOST_INPUT_CHARACTERS = 2000
_MOST_SOURCES = 500


def settings(call: Call) -> object:
    # A list, since JavaScript reorders an object's keys if they are numbers.
    fields = [
        {"name": name, "type": spec.type} for name, spec in call.deployment.catalog().config.fields.items()
    ]
    return {"fields": fields, "who": user_name()}


def status(call: Call) -> Status:
    return assess(call.deployment, call.watcher.kafka, call.watcher.sites)


def overview(call: Call) -> object:
    catalog = call.deployment.catalog()
    histories = [
        [*points, Point(now.committed_at, now.pages, now.records, now.entities)]
        for points, now in zip(catalog.history(), catalog.totals(), strict=True)
        if points
    ]
    return {"status": status(call), "history": list(map(asdict, joint_history(histories)))}


def dead_letters(call: Call) -> object:
    total, letters = call.deployment.catalog().dead_letters(MOST_LETTERS)
    seen = call.watcher.kafka
    return {
        "total": total + (seen.report.dead_letters if seen.report else 0),
        "letters": list(map(_shortened, [*seen.letters, *letters][:MOST_LETTERS])),
        "problem": seen.problem,
    }


def sources(call: Call) -> object:
    total, found = stored_sources(call.deployment.store, _MOST_SOURCES)
    return {"total": total, "sources": found}


def joint_history(histories: Sequence[Sequence[Point]]) -> list[Point]:
    """The sum over the shards, each counted as it last stood."""
    steps = [(point, shard) for shard, points in enumerate(histories) for point in points]
    latest: dict[int, Point] = {}
    moments: dict[float, dict[int, Point]] = {}
    for point, shard in sorted(steps, key=lambda step: step[0].time):
        latest[shard] = point
        moments[point.time] = dict(latest)
    thinned = list(moments.items())[:: -(len(moments) // _MOST_POINTS + 1)][::-1]
    return [
        Point(
            time,
            sum(point.pages for point in shards.values()),
            sum(point.records for point in shards.values()),
            sum(point.entities for point in shards.values()),
        )
        for time, shards in thinned
    ]


def _shortened(letter: DeadLetter) -> DeadLetter:
    if len(letter.input) <= _MOST_INPUT_CHARACTERS:
        return letter
    return replace(letter, input=letter.input[:_MOST_INPUT_CHARACTERS], truncated=True)


ENDPOINTS = [
    Endpoint("GET", "/api/settings", settings),
    Endpoint("GET", "/api/status", status),
    Endpoint("GET", "/api/overview", overview),
    Endpoint("GET", "/api/dead-letters", dead_letters),
    Endpoint("GET", "/api/sources", sources),
]
