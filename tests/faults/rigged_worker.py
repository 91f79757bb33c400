"""`pagefold`, but it can be made to die or freeze at an exact step, and some words are poison to it.

The first worker to reach the step that the file `trap` names takes that file and sends itself the signal.
"""

import ctypes
import inspect
import os
from contextlib import suppress
from functools import wraps
from pathlib import Path

from aiokafka import AIOKafkaProducer

from pagefold.cli.main import main
from pagefold.stages.intake import Intake
from pagefold.stages.match import MatchStage
from pagefold.streams.extracting import Extracting
from pagefold.streams.runtime.consumer import BatchConsumer
from pagefold.streams.shards.writer import ShardWriter

# Each step lies before or after a call.
STEPS = {
    "input read": ("before", Intake, "take"),
    "records extracted": ("after", Intake, "take"),
    "part of a batch sent": ("after", AIOKafkaProducer, "send_batch"),
    "changes confirmed": ("before", Intake, "confirm"),
    "extraction done": ("after", Extracting, "_take"),
    "changes read": ("before", MatchStage, "apply"),
    "records matched": ("before", ShardWriter, "commit"),
    "state stored": ("after", ShardWriter, "commit"),
    "outputs sent": ("before", AIOKafkaProducer, "commit_transaction"),
    "outputs committed": ("after", ShardWriter, "publish"),
    "offsets committed": ("after", BatchConsumer, "_commit_handled"),
    "shard taken over": ("after", ShardWriter, "take_over"),
}


def set_trap(folder, step, signal_number):
    """The file that it returns holds the process id of the worker that was caught."""
    (folder / "caught").unlink(missing_ok=True)
    (folder / f"trap {step}.new").write_text(str(int(signal_number)))
    (folder / f"trap {step}.new").rename(folder / f"trap {step}")
    return folder / "caught"


def _spring(step):
    with suppress(FileNotFoundError):
        taken = Path(f"trap {step}").rename(f"taken {os.getpid()}")
        number = int(taken.read_text())
        taken.write_text(str(os.getpid()))
        taken.rename("caught")
        os.kill(os.getpid(), number)


def _around(owner, name, before=lambda *_: None, after=lambda: None):
    original = getattr(owner, name)

    def call(*arguments, **named):
        before(*arguments)
        result = original(*arguments, **named)
        after()
        return result

    async def call_and_wait(*arguments, **named):
        before(*arguments)
        result = await original(*arguments, **named)
        after()
        return result

    setattr(owner, name, wraps(original)(call_and_wait if inspect.iscoroutinefunction(original) else call))


def _poison(stage):
    def check(_self, items, *_):
        text = repr(items)
        if f"{stage}-raises" in text:
            raise ValueError("poison")
        if f"{stage}-crashes" in text:
            os._exit(139)
        if f"{stage}-hangs" in text:
            ctypes.PyDLL(None).sleep(3600)  # native code that keeps the interpreter's lock

    return check


if __name__ == "__main__":
    for step, (moment, owner, name) in STEPS.items():
        _around(owner, name, **{moment: lambda *_, step=step: _spring(step)})
    _around(Intake, "take", before=_poison("extract"))
    _around(MatchStage, "apply", before=_poison("match"))
    main()
