"""Finds the command, and turns users' errors into messages."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from pagefold.schemas.errors import PagefoldError, suggest

# `pagefold/cli/NAME.py` holds each as `command`. The summaries are here so that --help imports none.
COMMANDS = {
    "init": "Propose a config from a sample of your input.",
    "run": "Turn pages and records into entities, without a broker.",
    "extract": "Print the records found in pages.",
    "templates": "Show what was learned about a site.",
    "worker": "Run the main job on Kafka and Redis.",
    "send": "Put files on the input topics.",
    "tail": "Follow the output topics.",
    "status": "Say whether the pipeline is healthy, and if not, why.",
    "dead-letters": "List refused input, or send it again.",
    "rebuild": "Restore a lost Redis from Kafka, keeping entity ids.",
    "rescore": "Apply a changed config to stored records, keeping entity ids.",
    "explain": "Say why records are, or are not, one entity.",
    "review": "List doubtful pairs, and decide them.",
    "evaluate": "Measure the entities against your own labels.",
    "export": "Write entities as JSON lines, CSV, XML or database rows.",
    "console": "Serve the web console.",
    "discover": "Find searchable databases behind forms.",
    "train": "Train the subject or form classifier on your own examples.",
    "crawl": "Crawl from seed pages, and emit page events.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"pagefold.cli.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}.{suggest(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PagefoldError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # such as a full disk
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pagefold")
def pagefold() -> None:
    """Turn raw web pages into clean, de-duplicated records."""


def main() -> None:
    # Our arrays are small: BLAS threads would only spin. Workers scale by processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The caches hold millions of objects and next to no cycles, so frequent collections only cost time.
    gc.set_threshold(50_000, 10, 50)
    if sys.stdout is None:
        sys.exit("Error: standard output is closed.")
    atexit.register(gc.freeze)  # or the interpreter would search them all for garbage as it ends
    pagefold(prog_name="pagefold")
