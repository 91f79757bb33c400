import asyncio
import sys
import time
from datetime import timedelta

import click

from pagefold.cli import options
from pagefold.cli.output import print_json_lines, say
from pagefold.oversight.deployment import Deployment, open_deployment
from pagefold.oversight.health import STALLED_SECONDS, Status, assess, quiet_seconds
from pagefold.oversight.watching import Watcher
from pagefold.schemas.config import Config
from pagefold.store.base import StoreError

_SECONDS_BETWEEN_LOOKS = 1


@click.command()
@options.config
@options.stored_state
@options.broker
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line.")
def command(config: Config, state: str, broker: str | None, as_json: bool) -> None:
    """Say whether the pipeline is healthy, and if not, why. Exits 1 if it is not."""
    try:
        with open_deployment(config, state, broker) as deployment:
            status = _observe(deployment)
    except StoreError as error:
        status = Status("", False, [str(error)])
    if as_json:
        print_json_lines([status])
    else:
        say("\n".join(_lines(status)))
    if not status.healthy:
        sys.exit(1)


def _observe(deployment: Deployment) -> Status:
    """One look can't tell a stalled stage from one whose work has only just come."""
    watcher = Watcher(deployment)
    asyncio.run(watcher.look_at_sites())
    asyncio.run(watcher.look_at_kafka())
    first = watcher.kafka
    while (status := assess(deployment, watcher.kafka, watcher.sites)).healthy:
        seen = watcher.kafka
        suspects = [
            name for name in quiet_seconds(seen, status.totals) if seen.behind_since[name] == first.time
        ]
        if not suspects:
            break
        if seen is first:
            say(f"watching {' and '.join(suspects)} for progress, {STALLED_SECONDS} s at most", err=True)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        asyncio.run(watcher.look_at_kafka())
    return status


def _lines(status: Status) -> list[str]:
    lines = ["Healthy" if status.healthy else "Not healthy"]
    lines += [f"  problem: {problem}" for problem in status.problems]
    lines += [f"  note: {note}" for note in status.notes]
    if not status.store:
        return lines
    totals = status.totals
    age = timedelta(seconds=max(0, round(time.time() - totals.committed_at)))
    rows = {
        "store": f"{status.store}, {f'last changed {age} ago' if totals.committed_at else 'empty'}",
        "pages": f"{totals.pages:,}",
        "records": f"{totals.records:,}",
        "entities": f"{totals.entities:,} (merges: {totals.merges:,}, splits: {totals.splits:,})",
        "to review": f"{totals.reviews:,}",
        "dead letters": f"{status.dead_letters:,}",
    }
    for name, stage in (status.stages or {}).items():
        rows[name] = f"workers: {stage.workers}, lag: {stage.lag:,}"
    return [*lines, "", *(f"{label:14}{text}" for label, text in rows.items())]
