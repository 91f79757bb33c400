"""Has the kernels compiled or loaded ahead of time, so that no batch waits for that."""

import numpy as np

from pagefold.matching.adaptive.linker import AdaptiveLinker
from pagefold.matching.adaptive.numeric.arrays import ranks
from pagefold.matching.adaptive.numeric.kernels import expect_much_work
from pagefold.matching.linker import Revision
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.records import Record
from pagefold.store import open_store
from pagefold.store.workspace import Workspace

_RECORDS = 40  # enough to learn from


def warm_up() -> None:
    """Links a few records in a temporary store, which calls every kernel."""
    expect_much_work()
    numbers = range(1, _RECORDS)
    records = {number: Record("a", str(number), {"name": f"oak stool {number % 3}"}) for number in numbers}
    config = parse_config({"fields": {"name": "title"}})
    with open_store(None) as store:
        linker = AdaptiveLinker(config, Workspace(store, "trial"), lambda wanted: [*map(records.get, wanted)])
        linker.update(Revision(added=records))
    ranks(np.arange(2))  # only doubtful pairs need it
