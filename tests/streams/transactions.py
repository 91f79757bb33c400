import pytest

from pagefold.schemas.errors import PagefoldError
from pagefold.streams.publishing import Message, Publisher


async def abort_a_transaction(pipeline, topic):
    """A writer sends a hundred messages, and is fenced before it can commit them."""
    async with Publisher(pipeline.cluster, pipeline.prefix) as old:
        await old._producer.begin_transaction()
        await old._send(topic, 0, [Message(topic, b"key", b"aborted")] * 100)
        async with Publisher(pipeline.cluster, pipeline.prefix):
            with pytest.raises(PagefoldError), pipeline.cluster.explaining_errors():
                await old._producer.commit_transaction()
