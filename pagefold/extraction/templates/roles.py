"""EXALG+ step 4: tells apart siblings that have the same DOM path, by the template text in or before them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pagefold.extraction.templates.classes import Role
from pagefold.extraction.templates.locators import TEXT, Step
from pagefold.extraction.templates.tokens import LONGEST_LABEL, Token
from pagefold.web.text import BLOCK_TAGS

Item = tuple[Role, Token]
_HEADING_TAGS = frozenset({"h2", "h3", "h4", "h5", "h6", "b", "strong", "dt", "th"})
_CELL_TAGS = frozenset({"td", "th"})
_MOST_POSITIONS = 12


def sibling_roles(families: Sequence[list[Token]], least_support: int) -> list[list[Item]]:
    """A role for each child of the elements that share one role."""
    repeated = {
        step
        for family in families
        if len(family) > 1
        for step, count in Counter([token.step for token in family]).items()
        if count > 1
    }
    marks = _marks(families, repeated, least_support) if repeated else {}
    instances = []
    for family in families:
        items: list[Item] = []
        label: Token | None = None
        for token in family:
            if token.prefix or _is_heading(token, least_support):
                assert token.first is not None
                label = token
                items.append(((token.step, token.first.prefix or token.first.text), token))
            elif token.tag == TEXT and token.first is None:
                items.append(((TEXT, token.text), token))
            elif token in marks:
                items.append(((token.step, marks[token]), token))
            elif (
                label
                and label.first
                and (token.step in repeated or (items[-1][1] is label and not token.step.value))
            ):
                items.append(((token.step, "after", label.first.prefix or label.first.text), token))
            else:
                items.append((token.step, token))
            if token.tag == "br" and label and label.tag not in BLOCK_TAGS and items[-2][1] is not label:
                label = None
        instances.append(items)
    return instances


def split_by_position(instances: Sequence[list[Item]], role: Role, count: int) -> bool:
    """Numbers a role that always occurs `count` times, unless those look like the rows of a list."""
    tokens = [token for instance in instances for other, token in instance if other == role]
    if count > _MOST_POSITIONS or (count > 2 and _are_rows(tokens)):
        return False
    for instance in instances:
        places = [at for at, (other, _) in enumerate(instance) if other == role]
        for position, at in enumerate(places):
            instance[at] = (role, position), instance[at][1]
    return True


def _are_rows(tokens: list[Token]) -> bool:
    if tokens[0].tag in _CELL_TAGS or tokens[0].tag == TEXT:
        return False
    if all(token.size <= 1 for token in tokens):
        return all(token.first and token.first.linked for token in tokens)
    shapes = Counter(frozenset(child.step for child in token.children) for token in tokens)
    return 4 * shapes.most_common(1)[0][1] >= 3 * len(tokens)


def _is_heading(token: Token, least_support: int) -> bool:
    """Whether it is all template text, which says what its next siblings are."""
    text = token.first
    if text is None or token.size > 2 or text.support < least_support:
        return False
    if token.size == 2 and not (token.children[-1].tag == TEXT and token.children[-1].first is None):
        return False
    return text.is_label or (token.tag in _HEADING_TAGS and text.mark is not None)


def _marks(families: Sequence[list[Token]], repeated: set[Step], least_support: int) -> dict[Token, object]:
    """What identifies each repeated element, where most of its like have such a thing."""
    alike: defaultdict[object, list[Token]] = defaultdict(list)
    for family in families:
        for token in family:
            if token.step in repeated and token.first is not None and token.tag != TEXT:
                alike[token.step].append(token)
    marks: dict[Token, object] = {}
    for tokens in alike.values():
        leads = {token: lead for token in tokens if (lead := _lead(token))}
        pages = Counter(lead for lead, _ in {(lead, token.page) for token, lead in leads.items()})
        in_family = Counter((lead, token.parent) for token, lead in leads.items())
        found: dict[Token, object] = {}
        for token in tokens:
            lead = leads.get(token)
            if lead and pages[lead] >= least_support and in_family[lead, token.parent] == 1:
                found[token] = lead
            elif token.mark and token.size > 1:
                found[token] = token.mark[1]
        if 3 * len(found) >= len(tokens) or any(t.first and t.first.is_label for t in found):
            marks |= found
    return marks


def _lead(token: Token) -> str | None:
    """The text that an element begins with, if that could be a label for the rest of it."""
    text = token.first
    assert text is not None
    if text.prefix:
        return text.prefix
    could_be_label = token.size > 1 and not text.linked and len(text.text) <= LONGEST_LABEL
    return text.text if text.is_label or could_be_label else None
