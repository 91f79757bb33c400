import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

import click
from click.core import ParameterSource

from pagefold.cli import options
from pagefold.cli.output import Progress
from pagefold.entities.catalog import Catalog
from pagefold.export.files import FILE_FORMATS, FileFormat
from pagefold.export.watching import watch_entities
from pagefold.schemas.config import Config
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.entities import Entity
from pagefold.schemas.errors import PagefoldError
from pagefold.store import open_stores


class _Origin(NamedTuple):
    fields: Mapping[str, FieldSpec]
    entities: Iterable[Entity]
    later_changes: Iterator[Mapping[str, Entity | None]]


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice([*FILE_FORMATS, "sql"], case_sensitive=False),
    help="Default: sql with --to, else jsonl.",
)
@options.config
@options.state
@options.broker
@click.option("--bom", is_flag=True, help="Begin CSV with the mark that Excel needs to read it as UTF-8.")
@click.option(
    "--to",
    metavar="URL",
    envvar="PAGEFOLD_DATABASE",
    show_envvar=True,
    help="The database: postgresql://user@host/name, sqlite:///entities.db, or any SQLAlchemy URL.",
)
@click.option("--table", default="entities", show_default=True, help="The table to make and fill.")
@click.option(
    "--template", type=click.Path(path_type=Path), help="A TOML file of your own SQL to run instead."
)
@click.option("--follow", is_flag=True, help="Keep the database in step until stopped, deletions included.")
def command(
    form: str | None,
    config: Config,
    state: str | None,
    broker: str | None,
    bom: bool,
    to: str | None,
    table: str,
    template: Path | None,
    follow: bool,
) -> None:
    """Write the live entities to standard output, or as rows in a database.

    It reads --state, or the entities topic at --broker. Given both, --follow reads the topic.
    """
    form = form or ("sql" if to else "jsonl")
    if not (state or broker):
        raise click.UsageError("say where the entities are, with --state or --broker.")
    if form == "sql" and not to:
        raise click.UsageError("name the database with --to, such as --to sqlite:///entities.db.")
    if form != "sql":
        _refuse_database_options(form)

    with ExitStack() as opened, Progress() as progress:
        if broker and (follow or not state):
            origin = _from_topic(config, broker, opened)
        else:
            catalog = Catalog(config, *opened.enter_context(open_stores(state, config.prefix, create=False)))
            origin = _from_store(catalog, follow)
        if not origin.fields and (form == "sql" or FILE_FORMATS[form].is_table):
            raise PagefoldError("the columns come from [fields]: give the workers' config with --config")
        if form == "sql" and to:
            _write_database(origin, to, table, template, follow, progress)
        else:
            _print(origin, FILE_FORMATS[form], bom, progress)


def _refuse_database_options(form: str) -> None:
    source_of = click.get_current_context().get_parameter_source
    for name in ("to", "table", "template", "follow"):
        if source_of(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"--{name} is for a database, and {form} goes to standard output: add > FILE to save it, "
                "or follow it with `pagefold tail`."
            )


def _from_store(catalog: Catalog, follow: bool) -> _Origin:
    changes = watch_entities(catalog)
    entities = filter(None, next(changes).values()) if follow else catalog.entities()
    return _Origin(catalog.config.fields, entities, changes)


def _from_topic(config: Config, broker: str, opened: ExitStack) -> _Origin:
    from pagefold.streams.cluster import Cluster
    from pagefold.streams.following import follow_entities

    changes = follow_entities(Cluster(config, broker))
    opened.callback(changes.close)
    return _Origin(config.fields, filter(None, next(changes).values()), changes)


def _print(origin: _Origin, form: FileFormat, bom: bool, progress: Progress) -> None:
    progress.counts["entities"] = 0

    def counted() -> Iterator[Entity]:
        for entity in origin.entities:
            progress.counts["entities"] += 1
            yield entity

    if bom and form.is_table:
        sys.stdout.buffer.write("\ufeff".encode())
    sys.stdout.buffer.writelines(line.encode() for line in form.lines(counted(), origin.fields))
    sys.stdout.buffer.flush()


def _write_database(
    origin: _Origin, address: str, table: str, template: Path | None, follow: bool, progress: Progress
) -> None:
    from pagefold.export.database import Database
    from pagefold.export.model import ModelMapping
    from pagefold.export.rows import Rows
    from pagefold.export.template import TemplateMapping

    rows = Rows(origin.fields)
    mapping = TemplateMapping(rows, template, following=follow) if template else ModelMapping(rows, table)
    with closing(Database(address, mapping)) as database:
        progress.counts.update(database.replace(origin.entities))
        if follow:
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
            # An event loop stops cleanly only on SIGINT.
            signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
            progress.note(f"{database.name} is up to date; following")
            with suppress(KeyboardInterrupt):
                for changes in origin.later_changes:
                    progress.counts.update(database.apply(changes))
