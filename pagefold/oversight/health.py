"""Whether a pipeline is healthy, and if not, why."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from pagefold.entities.catalog import Catalog
from pagefold.entities.settings import differences
from pagefold.entities.statistics import Totals
from pagefold.extraction.templates.reports import SiteSummary
from pagefold.oversight.deployment import Deployment
from pagefold.oversight.watching import Sighting

STALLED_SECONDS = 30  # with work waiting, and no sign of progress
_MOST_REFUSED = 0.1  # of all input: past this, a producer or the config is at fault
_FEW_LETTERS = 10
_MOST_SITES_NAMED = 5


class Stage(Struct):
    workers: int
    lag: int


class Status(Struct):
    store: str
    healthy: bool
    problems: list[str]  # each makes it unhealthy
    notes: list[str] = []  # worth knowing, but no fault
    totals: Totals = field(default_factory=Totals)
    dead_letters: int = 0
    stages: dict[str, Stage] | None = None  # None without word from Kafka


def assess(deployment: Deployment, seen: Sighting, sites: Sequence[SiteSummary]) -> Status:
    catalog = deployment.catalog()
    status = Status(", ".join(store.name for store in deployment.stores), True, [])
    status.totals = _summed(catalog.totals())
    status.dead_letters = catalog.dead_letters(0)[0]
    if seen.report:
        status.stages = {name: Stage(each.workers, each.lag) for name, each in seen.report.stages.items()}
        status.dead_letters += seen.report.dead_letters
        status.problems += _stage_problems(status.stages, seen, status.totals)
    elif seen.problem:
        status.problems.append(seen.problem)
    elif deployment.cluster:
        status.problems.append(f"Kafka at {deployment.cluster.name} has not answered yet")
    elif catalog.published:
        status.problems.append(
            "this state belongs to workers on Kafka, and they can't be seen: give --broker"
        )
    status.problems += _config_problems(deployment, catalog)
    _weigh_dead_letters(status)
    # A changed layout is learned again by itself, so it is no fault of the pipeline.
    if drifting := [summary.site for summary in sites if summary.is_drifting]:
        named = ", ".join(drifting[:_MOST_SITES_NAMED]) + ", …" * (len(drifting) > _MOST_SITES_NAMED)
        status.notes.append(f"the latest pages of {named} fit no template: the layout may have changed")
    status.healthy = not status.problems
    return status


def quiet_seconds(seen: Sighting, totals: Totals) -> dict[str, float]:
    """For each stage with work waiting, how long it has been seen to make no progress."""
    if seen.time - totals.committed_at < STALLED_SECONDS:
        return {}
    return {name: seen.time - since for name, since in seen.behind_since.items()}


def _stage_problems(stages: dict[str, Stage], seen: Sighting, totals: Totals) -> Iterator[str]:
    quiet = quiet_seconds(seen, totals)
    for name, stage in stages.items():
        waiting = f", and {stage.lag:,} {'message waits' if stage.lag == 1 else 'messages wait'}"
        if not stage.workers:
            yield f"no worker runs {name}{waiting if stage.lag else ''}: start `pagefold worker {name}`"
        elif quiet.get(name, 0) >= STALLED_SECONDS:
            yield f"{name} is stalled: nothing has moved for {quiet[name]:.0f} s{waiting}. Read its log."


def _config_problems(deployment: Deployment, catalog: Catalog) -> Iterator[str]:
    if deployment.config.fields and (changed := differences(catalog.config, deployment.config)):
        command = "pagefold worker --rescore" if catalog.published else "pagefold rescore"
        yield f"the state was built under another config ({'; '.join(changed)}): `{command}` applies this one"


def _weigh_dead_letters(status: Status) -> None:
    refused, taken = status.dead_letters, max(status.totals.pages, status.totals.records)
    where = "`pagefold dead-letters`" if status.stages else "the console's dead letters"
    if refused > _FEW_LETTERS and refused > _MOST_REFUSED * (refused + taken):
        share = refused / (refused + taken)
        status.problems.append(f"about {share:.0%} of the input was refused: see {where}")
    elif refused:
        inputs = "input was" if refused == 1 else "inputs were"
        status.notes.append(f"{refused:,} {inputs} refused: see {where}")


def _summed(shards: Sequence[Totals]) -> Totals:
    counts = [name for name in Totals.__struct_fields__ if name not in ("scores", "committed_at")]
    return Totals(
        **{name: sum(getattr(totals, name) for totals in shards) for name in counts},
        scores=list(map(sum, zip(*(totals.scores for totals in shards), strict=True))),
        committed_at=max(totals.committed_at for totals in shards),
    )
