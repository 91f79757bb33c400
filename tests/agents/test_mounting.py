import signal
import sys

from tests.support.products import KETTLE, record
from tests.support.services.processes import Process

HOST = """
import os
from pathlib import Path

import faust

from pagefold.agents.pipeline import mount
from pagefold.schemas.config.loading import load_config

broker, config = os.environ["PAGEFOLD_BROKER"], load_config(Path("pagefold.toml"))
app = faust.App(f"{config.prefix}-host", broker=f"kafka://{broker}")
mount(app, config, broker=broker, state=os.environ["PAGEFOLD_STATE"])


@app.agent(app.topic(f"{config.prefix}.events"))
async def announce(events):
    async for event in events:
        print("announced {type} {entity}".format(**event))


app.main()
"""


def test_the_agents_start_and_stop_with_the_users_own_faust_app(pipeline):
    pipeline.send([record("a", KETTLE)])
    (pipeline.folder / "host.py").write_text(HOST)
    with Process(
        [sys.executable, "host.py", "worker", "--without-web"], pipeline.folder / "host.log", pipeline.env
    ) as host:
        pipeline.workers.append(host)
        pipeline.wait_for(lambda: "announced created e1" in host.log, "the user's agent to see the entity")
        assert host.stop(signal.SIGTERM) == 0
    assert [(each.workers, each.lag) for each in pipeline.report().stages.values()] == [(0, 0), (0, 0)]
