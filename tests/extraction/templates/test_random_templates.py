"""A random schema is poured into a random template, and the values must come back."""

import random
from dataclasses import dataclass
from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.extraction.templates.learning import learn_template
from pagefold.extraction.templates.locators import Lookup
from pagefold.extraction.templates.reading import read_slot
from pagefold.extraction.templates.tokens import TokenPage
from tests.support.pages import document_of

SAMPLE, UNSEEN = 20, 6
MARKED = (
    "<p><b>{label}:</b> {value}</p>",
    "<div>{label}: {value}</div>",
    "<dl><dt>{label}</dt><dd>{value}</dd></dl>",
    "<table><tr><th>{label}</th><td>{value}</td></tr></table>",
    "<span>{label}：</span>{value}<br>",
    "<span class='{name}'>{value}</span>",
    "<div id='{name}'><em>{value}</em></div>",
)
UNMARKED = ("<h3>{value}</h3>", "<address>{value}</address>")  # only their place tells them apart


def word(chance):
    return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4))


@dataclass
class Node:
    kind: str
    name: str
    markup: str = ""
    parts: tuple = ()


def random_node(chance, depth=0, kinds=("text", "text", "tuple", "set", "optional", "disjunction", "rows")):
    kind, name = chance.choice(kinds if depth < 3 else ("text",)), word(chance)
    if kind == "text":
        return Node(kind, name, chance.choice(MARKED))
    if kind == "tuple":
        parts = [random_node(chance, depth + 1) for _ in range(chance.randint(1, 3))]
        for _ in range(chance.randint(0, 2)):
            parts.insert(chance.randint(0, len(parts)), Node("text", word(chance), chance.choice(UNMARKED)))
        return Node(kind, name, parts=tuple(parts))
    if kind in ("optional", "disjunction"):
        inner = ("text", "tuple", "set") if kind == "optional" else ("text", "set")
        return Node(
            kind, name, parts=tuple(random_node(chance, 2, inner) for _ in range(1 + (kind != "optional")))
        )
    return Node(kind, name)


def pour(node, chance, values):
    def value(name):
        text = f"{word(chance)} {chance.choice(['&', 'x<y', '青', '7'])}{word(chance)}"
        values.setdefault(name, []).append(text)
        return escape(text)

    if node.kind == "text":
        return node.markup.format(label=node.name.title(), name=node.name, value=value(node.name))
    if node.kind == "tuple":
        inside = "".join(pour(part, chance, values) for part in node.parts)
        return f"<section class='{node.name}'>{inside}</section>"
    if node.kind == "optional":
        return pour(node.parts[0], chance, values) if chance.random() < 0.6 else ""
    if node.kind == "disjunction":
        return pour(chance.choice(node.parts), chance, values)
    rows = [
        f"<li>{value(node.name)}</li>"
        if node.kind == "set"
        else f"<li><i>{value(node.name + '.left')}</i><u>{value(node.name + '.right')}</u></li>"
        for _ in range(chance.randint(1, 4))
    ]
    return f"<ul class='{node.name}'>{''.join(rows)}</ul>"


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_values_poured_into_a_random_template_come_back_from_seen_and_unseen_pages(seed):
    chance = random.Random(seed)
    schema = Node("tuple", "page", parts=tuple(random_node(chance) for _ in range(chance.randint(2, 5))))
    truths = [{} for _ in range(SAMPLE + UNSEEN)]
    documents = [document_of(f"<nav>Home</nav>{pour(schema, chance, values)}") for values in truths]

    template = learn_template(1, [TokenPage(document) for document in documents[:SAMPLE]], {}, {})

    lookups = [Lookup(document.tree) for document in documents]
    columns = [[read_slot(slot, lookup) for lookup in lookups] for slot in template.slots]
    for name in {name for values in truths for name in values}:
        if sum(name in values for values in truths[:SAMPLE]) >= 5:
            assert [values.get(name, []) for values in truths] in columns, name
