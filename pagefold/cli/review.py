import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, print_json_lines, say
from pagefold.entities.catalog import Catalog
from pagefold.entities.explaining import explain_pair
from pagefold.entities.locating import readings_of
from pagefold.entities.wording import evidence_text
from pagefold.oversight.deciding import Decided, Question, decide, made_now, pairs_that_hold, user_name
from pagefold.oversight.deployment import Deployment, open_deployment
from pagefold.oversight.statements import LONGEST_WHO, read_statements, statement_of
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Review
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.schemas.records import RecordKey, Verdict, key_of

_KEYS: dict[str, Verdict] = {"s": "same", "d": "different", "u": "unsure"}
_PROMPT = "[s]ame, [d]ifferent, [u]nsure, [n]ext, [z] undo the last, [q]uit"
_NOTHING_WAITS = "No doubtful pair is waiting."
_MOST_SHOWN = 4


@dataclass
class Session:
    deployment: Deployment
    who: str
    limit: int
    as_json: bool
    strict: bool

    @property
    def catalog(self) -> Catalog:
        return self.deployment.catalog()

    def reviews(self, limit: int) -> list[Review]:
        return self.catalog.steadily(lambda: self.catalog.reviews(limit))

    def decide(self, pairs: list[Question], verdict: Verdict) -> None:
        decided = decide(self.deployment, made_now(pairs, verdict, self.who))
        if self.as_json:
            print_json_lines(map(statement_of, decided.decisions))
        say(_result_text(decided), err=self.as_json)


def _list(session: Session) -> None:
    reviews = session.reviews(session.limit)
    if session.as_json:
        print_json_lines(reviews)
    elif reviews:
        say("\n\n".join(map(_review_text, reviews)))
    waiting = sum(totals.reviews for totals in session.catalog.totals())
    say(f"doubtful pairs: {waiting:,}, shown: {len(reviews):,}" if reviews else _NOTHING_WAITS, err=True)


def _ask(session: Session) -> None:
    answered: list[Review] = []
    seen: set[Question] = set()  # an answer that is still queued leaves its pair in the queue
    review = None
    while review := review or _next_review(session, seen):
        say(f"\n{_review_text(review)}\n{_PROMPT}")
        key = _read_key()
        try:
            if key == "q":
                return
            if key == "z" and answered:
                session.decide([_question(answered[-1])], "undo")
                seen.discard(_question(review))
                review = answered.pop()
            elif key in _KEYS:
                session.decide([_question(review)], _KEYS[key])
                answered.append(review)
                review = None
            elif key == "n":
                review = None
        except RefusedError as error:
            say(f"refused: {error}")
    say("No other doubtful pair is waiting." if seen else _NOTHING_WAITS)


def _read_key() -> str:
    while (key := click.getchar().lower() or "q") not in (*_KEYS, "n", "z", "q"):
        pass
    return key


def _next_review(session: Session, seen: set[Question]) -> Review | None:
    for review in session.reviews(len(seen) + 1):
        if _question(review) not in seen:
            seen.add(_question(review))
            return review
    return None


def _answer(verdict: Verdict, session: Session, first: str, second: str) -> None:
    catalog = session.catalog
    left, right = _one_thing(catalog, first), _one_thing(catalog, second)
    if set(left) & set(right):
        raise PagefoldError(f"{first} and {second} name the same record: give two different ones")
    evidence = explain_pair(catalog, left, right).evidence
    session.decide([(key_of(evidence.left), key_of(evidence.right))], verdict)


def _undo(session: Session, first: str, second: str | None = None) -> None:
    catalog = session.catalog
    decisions = catalog.decisions_about(*_decided_keys(catalog, first))
    if second is not None:
        left, right = set(_decided_keys(catalog, first)), set(_decided_keys(catalog, second))
        decisions = [
            each
            for each in decisions
            if (each.left in left and each.right in right) or (each.right in left and each.left in right)
        ]
    if not decisions:
        raise PagefoldError(f"nothing was decided about {' and '.join(filter(None, [first, second]))}")
    session.decide([(each.left, each.right) for each in decisions], "undo")


def _take_out(session: Session, name: str) -> None:
    keys = session.catalog.resolve(name)
    if len(keys) > 1:
        raise PagefoldError(f"{name} has several records. Name one: {_listed(keys)}")
    session.decide(pairs_that_hold(session.catalog, keys[0]), "different")


def _export(session: Session) -> None:
    print_json_lines(map(statement_of, session.catalog.decisions()))


def _import(session: Session, path: str) -> None:
    with click.open_file(path, "rb") as lines:
        decisions, refused = read_statements(session.catalog, lines, path, session.who)
    with Progress(strict=session.strict) as progress:
        progress.counts["new decisions"] = len(decisions)
        progress.refuse(refused)
        if decisions and decide(session.deployment, decisions).state == "queued":
            progress.note("The decisions are on Kafka, and no worker has come to all of them yet.")


def _one_thing(catalog: Catalog, name: str) -> list[RecordKey]:
    keys = catalog.resolve(name)
    if len({each.entity for each in catalog.memberships(keys)}) > 1:
        raise PagefoldError(f"{name} has records of several entities. Name one: {_listed(keys)}")
    return keys


def _decided_keys(catalog: Catalog, name: str) -> list[RecordKey]:
    """A decision outlasts its records, so "source:id" may name one that is gone."""
    return [key for key in readings_of(name) if catalog.decisions_about(key)] or catalog.resolve(name)


def _question(review: Review) -> Question:
    return key_of(review.evidence.left), key_of(review.evidence.right)


def _review_text(review: Review) -> str:
    left, right = _question(review)
    return f"{left}  |  {right}\n{evidence_text(review.evidence)}"


def _result_text(decided: Decided) -> str:
    first, count = decided.decisions[0], len(decided.decisions)
    said = f"{first.verdict}: " + (f"{first.left} and {first.right}" if count == 1 else f"{count:,} pairs")
    if decided.state == "queued":
        return f"{said}. Queued on Kafka: it takes effect when a worker comes to it."
    groups: dict[str, list[RecordKey]] = {}
    for each in decided.memberships:
        groups.setdefault(each.entity, []).append(key_of(each))
    return "\n".join([said, *(f"  now in {entity}: {_listed(keys)}" for entity, keys in groups.items())])


def _listed(keys: list[RecordKey]) -> str:
    more = f" and {len(keys) - _MOST_SHOWN:,} more" if len(keys) > _MOST_SHOWN else ""
    return ", ".join(map(str, keys[:_MOST_SHOWN])) + more


# Each action, with the arguments that it takes.
_ACTIONS: dict[str, tuple[Callable[..., None], list[str]]] = {
    "list": (_list, []),
    "ask": (_ask, []),
    **{verdict: (partial(_answer, verdict), ["A", "B"]) for verdict in _KEYS.values()},
    "undo": (_undo, ["A", "[B]"]),
    "take-out": (_take_out, ["A"]),
    "export": (_export, []),
    "import": (_import, ["FILE"]),
}


def _check_who(_context: click.Context, _option: click.Parameter, who: str) -> str:
    if not (0 < len(who) <= LONGEST_WHO and who.isprintable()):
        raise click.BadParameter(f"give 1 to {LONGEST_WHO} printable characters")
    return who


@click.command()
@click.argument("action", type=click.Choice(list(_ACTIONS)), metavar="[ACTION]", required=False)
@click.argument("arguments", metavar="[A [B]]", nargs=-1)
@options.config
@options.stored_state
@options.broker
@options.strict
@click.option(
    "--who",
    metavar="NAME",
    default=user_name,
    envvar="PAGEFOLD_WHO",
    show_envvar=True,
    callback=_check_who,
    help="Stored with each decision. Default: your user name.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", default=20, help="Most pairs to list.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each pair or decision.")
def command(
    action: str | None,
    arguments: tuple[str, ...],
    config: Config,
    state: str,
    broker: str | None,
    strict: bool,
    who: str,
    limit: int,
    as_json: bool,
) -> None:
    """List doubtful pairs, most useful first, and decide them.

    \b
    list            The pairs and their evidence. The default in a pipe.
    ask             One pair at a time, answered by a key. The default on a terminal.
    same A B        Make these one entity.
    different A B   Keep these apart.
    unsure A B      Take the pair off the queue, and leave it to the scorer.
    undo A [B]      Take back the decision on a pair, or all decisions about A.
    take-out A      Take a record out of its entity.
    export          Print every decision as a JSON line.
    import FILE     Add decisions from such lines.

    Name a record as SOURCE:ID or by its id alone, a page by its URL, or an entity by its id.
    """
    on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    action = action or ("ask" if on_terminal and not as_json else "list")
    perform, wanted = _ACTIONS[action]
    if not sum(not name.startswith("[") for name in wanted) <= len(arguments) <= len(wanted):
        raise click.UsageError(f"write it as: pagefold review {' '.join([action, *wanted])}")
    with open_deployment(config, state, broker) as deployment:
        perform(Session(deployment, who, limit, as_json, strict), *arguments)
