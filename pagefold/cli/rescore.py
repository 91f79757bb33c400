from collections import Counter

import click

from pagefold.cli import options
from pagefold.cli.output import print_json_lines, say
from pagefold.schemas.config import Config
from pagefold.stages.rescoring import preview, rescore
from pagefold.store import open_stores


@click.command()
@options.config
@options.stored_state
@click.option("--dry-run", is_flag=True, help="Print what would merge and split, and change nothing.")
def command(config: Config, state: str, dry_run: bool) -> None:
    """Apply a changed config to stored records, keeping entity ids and decisions.

    Prints each change as on the events topic. For workers on Kafka, use `worker --rescore`.
    """
    counts: Counter[str] = Counter()
    with open_stores(state, config.prefix, create=False) as stores:
        for shard in range(config.match.shards):
            store = stores[shard % len(stores)]
            if dry_run:
                outcome = preview(config, store, shard)
            else:
                with store.sole_writer():
                    stage, outcome = rescore(config, store, shard)
                    stage.commit()
            print_json_lines(outcome.events)
            counts.update(event.type for event in outcome.events)
    summary = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items()) or "no entity changes"
    say(f"{summary} (a dry run: nothing was stored)" if dry_run else summary, err=True)
