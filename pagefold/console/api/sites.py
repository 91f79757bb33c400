"""How extraction goes on each site, and naming the slots of its templates."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from pagefold.console.api.calls import Call, Endpoint, Name
from pagefold.entities.locating import NotFoundError
from pagefold.extraction.templates.reports import TemplateReport, name_slot, site_summary, site_templates
from pagefold.oversight.deployment import Deployment
from pagefold.stages.match import ConfigChangedError
from pagefold.stages.runner import Runner
from pagefold.store.base import StoreError

_MOST_SAMPLE_CHARACTERS = 200


class SiteQuery(Struct):
    q: str = ""
    start: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50


class Naming(Struct, forbid_unknown_fields=True):
    key: Name
    field: str | None


def sites(call: Call) -> object:
    query = call.query(SiteQuery)
    wanted = query.q.strip().lower()
    found = [summary for summary in call.watcher.sites if wanted in summary.site]
    # A site that is too small to be listed can still be found by its whole name.
    if exact := site_summary(call.deployment.store, wanted):
        found = [exact, *(summary for summary in found if summary.site != wanted)]
    return {"total": len(found), "sites": found[query.start :][: query.limit]}


def site(call: Call) -> dict[str, object]:
    store, name = call.deployment.store, call.parameters["site"]
    summary = site_summary(store, name)
    if summary is None:
        raise NotFoundError(f'no page of the site "{name}" has been seen')
    return {"summary": summary, "templates": list(map(_shown, site_templates(store, name)))}


def name(call: Call) -> object:
    naming, deployment = call.body(Naming), call.deployment
    # Only the user's own config has the labels and examples that name the site's other slots.
    config = deployment.config if deployment.config.fields else deployment.catalog().config
    name_slot(config, deployment.store, call.parameters["site"], naming.key, naming.field)
    changed = _extract_held_pages(deployment)
    return site(call) | {"changed_entities": changed}


def _extract_held_pages(deployment: Deployment) -> int:
    """Workers do this themselves, as does a `run` that is under way. It takes the user's whole config."""
    if deployment.catalog().published or not deployment.config.fields:
        return 0
    with suppress(StoreError, ConfigChangedError), deployment.store.sole_writer():
        steps = Runner(deployment.config, deployment.store).steps([])
        return len({event.entity for step in steps for event in step.events})
    return 0


def _shown(template: TemplateReport) -> object:
    repeating = {leaf.slot for leaf, sets in template.schema.leaves() if sets}
    slots = [
        asdict(slot)
        | {"repeats": at in repeating, "values": [text[:_MOST_SAMPLE_CHARACTERS] for text in slot.values]}
        for at, slot in enumerate(template.slots)
    ]
    return {key: part for key, part in asdict(template).items() if key != "schema"} | {"slots": slots}


ENDPOINTS = [
    Endpoint("GET", "/api/sites", sites),
    Endpoint("GET", "/api/sites/{site}", site),
    Endpoint("POST", "/api/sites/{site}/slots", name, writes=True),
]
