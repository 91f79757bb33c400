"""Builds the linker that the config's `match.method` names."""

from pagefold.matching.linker import Linker, RecordReader
from pagefold.schemas.config import Config
from pagefold.store.workspace import Workspace


def open_linker(config: Config, workspace: Workspace, read_records: RecordReader) -> Linker:
    if config.match.method == "adaptive":
        from pagefold.matching.adaptive import AdaptiveLinker

        return AdaptiveLinker(config, workspace, read_records)
    from pagefold.matching.published.linker import PublishedLinker

    return PublishedLinker(config, workspace, read_records)


def prepare_method(config: Config) -> None:
    """For a process whose first batches must be as quick as the later ones."""
    if config.match.method == "adaptive":
        from pagefold.matching.adaptive.warming import warm_up

        warm_up()
