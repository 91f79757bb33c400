import click

from pagefold.cli import options
from pagefold.cli.output import print_json_lines, say
from pagefold.entities.catalog import Catalog
from pagefold.entities.explaining import explain_pair, explain_record
from pagefold.entities.wording import account_text
from pagefold.schemas.config import Config
from pagefold.store import open_stores


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="[B]", required=False)
@options.config
@options.stored_state
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each pair.")
def command(first: str, second: str | None, config: Config, state: str, as_json: bool) -> None:
    """Say why A and B are, or are not, one entity. With A alone, go through its strongest pairs.

    Name a record as SOURCE:ID or by its id alone, a page by its URL, or an entity by its id.
    """
    with open_stores(state, config.prefix, create=False) as stores:
        catalog = Catalog(config, *stores)
        keys = catalog.resolve(first)
        if second is None:
            accounts = catalog.steadily(lambda: explain_record(catalog, keys))
        else:
            accounts = [catalog.steadily(lambda: explain_pair(catalog, keys, catalog.resolve(second)))]
    if as_json:
        print_json_lines(accounts)
    else:
        say("\n\n".join(map(account_text, accounts)) or f"{first} stands alone: no other record is like it.")
