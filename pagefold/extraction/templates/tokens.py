"""EXALG+ step 1: a sample of pages as trees of tokens, and what the whole sample says about each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from selectolax.lexbor import LexborNode

from pagefold.extraction.labels import is_known_label, split_label
from pagefold.extraction.templates.locators import TEXT, Step, trimmed
from pagefold.web.document import Document
from pagefold.web.text import UNREAD_TAGS, are_hiding, tidy

MOST_DEPTH = 100
MOST_TOKENS = 30_000
LONGEST_LABEL = 40
_MOST_LOOK_BACK = 8
_NAMING_ATTRIBUTES = ("id", "itemprop", "property", "data-testid", "data-test", "data-qa", "class")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PLAIN_NAME = re.compile(r"[\w:.$-]{1,80}")
_STATE_CLASS = re.compile(
    r"(?i)(^|[-_]|row)(odd|even|alt|first|last|active|selected|current|clearfix)(row)?$"
)
_DIGIT = re.compile(r"\d")
_LABEL_TAGS = frozenset({"th", "dt", "label"})
_HEADLINE_TAGS = frozenset({"h1", "title"})
# A name with digits in it is usually data, such as "post-123", unless this share of pages has it.
_NUMBERED_NAME_SUPPORT = 0.7


Mark = tuple[int, object]  # a token's support, and its text or step
_step = lru_cache(maxsize=1000)(Step)  # quicker than making each anew


class Token:
    """An element or a text of a sample page."""

    __slots__ = (
        "children first hidden is_label linked mark names node order page parent prefix quoted size "
        "step support tag text"
    ).split()

    def __init__(self, node: LexborNode, tag: str, page: int, parent: "Token | None") -> None:
        self.node = node
        self.tag = tag
        self.page = page
        self.parent = parent
        self.children: list[Token] = []
        self.names: list[Step] = []  # each way to tell it from other elements with its tag
        self.step = _step(tag)  # the best of those
        self.text = ""
        self.prefix = ""  # the "Label:" that leads its text
        self.is_label = False
        self.support = 0  # for a text: the pages that have the same one on the same path
        self.order = 0  # the texts before it in the page
        self.size = 0  # the texts in it
        self.first: Token | None = None  # the first of those
        self.mark: Mark | None = None  # its commonest once-a-page token
        self.linked: bool = tag == "a" or (parent is not None and parent.linked)
        self.hidden: bool = parent is not None and parent.hidden
        self.quoted = False  # holds a value that an example quotes

    def lineage(self) -> Iterator["Token"]:
        """Itself, then its ancestors."""
        token: Token | None = self
        while token is not None:
            yield token
            token = token.parent

    @property
    def is_title(self) -> bool:
        return self.parent is not None and self.parent.tag == "title"

    @property
    def path(self) -> tuple[Step, Step | None]:
        """The end of a text's DOM path: enough to tell roles apart, and blind to far-off wrappers."""
        assert self.parent is not None
        return self.parent.step, self.parent.parent.step if self.parent.parent else None


class TokenPage:
    """`root` stands for the document, with the title and the body as its children."""

    def __init__(self, document: Document) -> None:
        self.document = document
        assert document.tree.root is not None
        self.root = Token(document.tree.root, "html", 0, None)
        self.elements: list[Token] = []
        self.texts: list[Token] = []
        tops = (document.tree.body, document.tree.css_first("head title"))
        waiting = [(node, self.root, 0) for node in tops if node is not None]
        while waiting and len(self.elements) + len(self.texts) < MOST_TOKENS:
            node, parent, depth = waiting.pop()
            if (text := node.text_content) is not None:
                self._add_text(node, parent, tidy(text))
            elif node.is_element_node and (tag := node.tag or "") and (not depth or tag not in UNREAD_TAGS):
                token = self._add_element(node, tag, parent)
                if depth < MOST_DEPTH:
                    inside = list(node.iter(include_text=True, skip_empty=True))
                    waiting += [(child, token, depth + 1) for child in reversed(inside)]

    def release(self) -> None:
        """Breaks the tokens' cycles. The collector can't see how much of Lexbor's memory they keep alive."""
        for token in (self.root, *self.elements, *self.texts):
            token.parent = token.first = None

    def _add_text(self, node: LexborNode, parent: Token, text: str) -> None:
        if text:
            token = Token(node, TEXT, parent.page, parent)
            token.text, token.order, token.size = text, len(self.texts), 1
            token.first = token if trimmed(text) else None
            parent.children.append(token)
            self.texts.append(token)

    def _add_element(self, node: LexborNode, tag: str, parent: Token) -> Token:
        token = Token(node, tag, parent.page, parent)
        token.order = len(self.texts)
        if attributes := node.attributes:
            token.hidden = token.hidden or are_hiding(attributes)
            for name in _NAMING_ATTRIBUTES:
                if name in attributes:
                    token.names += _names(tag, name, attributes[name])
        parent.children.append(token)
        self.elements.append(token)
        return token


class Sample:
    """Pages of one kind."""

    def __init__(self, pages: Sequence[TokenPage]) -> None:
        self.pages = pages
        self.least_support = min(2, len(pages))
        self._support: Counter[Step] = Counter()
        self._occurrences: Counter[Step] = Counter()
        for number, page in enumerate(pages):
            names = [name for token in page.elements for name in (*token.names, _step(token.tag))]
            self._occurrences.update(names)
            self._support.update(set(names))
            for token in (page.root, *page.elements, *page.texts):
                token.page = number
        self._choose_steps()
        self._split_leading_labels()
        self._mark_template_texts()
        for page in pages:
            self._summarize_elements(page)

    def is_anchor(self, step: Step) -> bool:
        """Whether it finds one element in each page that has any."""
        distinctive = bool(step.attribute) or step.tag in ("title", "body", "h1", "main")
        return distinctive and self._occurrences[step] == self._support[step] and is_selectable(step)

    def texts_before(self, token: Token) -> list[Token]:
        """The last few that are more than punctuation, nearest first."""
        earlier = self.pages[token.page].texts[max(token.order - _MOST_LOOK_BACK, 0) : token.order]
        return [text for text in reversed(earlier) if text.first]

    def text_before(self, token: Token) -> Token | None:
        return next(iter(self.texts_before(token)), None)

    def _choose_steps(self) -> None:
        ranks = {name: rank for name in self._support if (rank := self._rank(name))}
        for page in self.pages:
            for token in page.elements:
                if token.names and token.tag != "body":
                    usable = [name for name in token.names if name in ranks]
                    token.step = max(usable, key=ranks.__getitem__, default=_step(token.tag))

    def _rank(self, name: Step) -> tuple[bool, int, int] | None:
        """Among an element's names, the best is in the most pages and on the fewest other elements."""
        support = self._support[name]
        if not _PLAIN_NAME.fullmatch(name.value) or _STATE_CLASS.search(name.value):
            return None
        if support < self.least_support:
            return None
        if _DIGIT.search(name.value) and support < _NUMBERED_NAME_SUPPORT * len(self.pages):
            return None
        return name.attribute != "class", support, -self._occurrences[name]

    def _split_leading_labels(self) -> None:
        """ "Colour: red" is a label and a value, if other pages agree; "Dune: Part Two" is not."""
        pairs: defaultdict[str, list[Token]] = defaultdict(list)
        on_path: Counter[object] = Counter()
        for page in self.pages:
            for token in page.texts:
                token.prefix = ""
                on_path[token.path] += 1
                has_colon = ":" in token.text or "：" in token.text
                if has_colon and (pair := split_label(token.text)) and pair[1] and _may_hold_label(token):
                    colon = re.search("[:：]", token.text)
                    assert colon is not None
                    pairs[token.text[: colon.end()]].append(token)
        frequent = {
            prefix: tokens
            for prefix, tokens in pairs.items()
            if len({token.page for token in tokens}) >= self.least_support
        }
        split_on_path = Counter(token.path for tokens in frequent.values() for token in tokens)
        for prefix, tokens in frequent.items():
            is_common = 2 * len({token.page for token in tokens}) > len(self.pages) > 1
            for token in tokens:
                is_usual_here = 2 * split_on_path[token.path] > on_path[token.path] > 1
                if is_common or is_usual_here or is_known_label(prefix[:-1]):
                    token.prefix = prefix

    def _mark_template_texts(self) -> None:
        roles: defaultdict[object, list[Token]] = defaultdict(list)
        for page in self.pages:
            for token in page.texts:
                roles[token.path, token.prefix or token.text].append(token)
        for tokens in roles.values():
            support = len({token.page for token in tokens})
            one = tokens[0]
            is_template = support >= self.least_support and one.first is not None
            is_label = is_template and not one.prefix and _looks_like_label(one)
            is_mark = is_template and support == len(tokens) and 2 * support >= len(self.pages)
            for token in tokens:
                token.support, token.is_label = support, is_label
                token.mark = (support, one.prefix or one.text) if is_mark and not token.linked else None

    def _summarize_elements(self, page: TokenPage) -> None:
        for token in (*reversed(page.elements), page.root):
            is_named = token.step.attribute and self.is_anchor(token.step)
            mark: Mark | None = (self._support[token.step], token.step) if is_named else None
            size, first = 0, None
            for child in token.children:
                size, first = size + child.size, first or child.first
                if child.mark and (mark is None or child.mark[0] > mark[0]):
                    mark = child.mark
            token.size, token.first, token.mark = size, first, mark


def leading_label(token: Token) -> Token | None:
    """The label that the token's own text begins with."""
    first = token.first
    return first if first and (first.prefix or (first.is_label and first is not token)) else None


def is_selectable(step: Step) -> bool:
    """Tags such as "fb:like" would need escaping in CSS and in XPath."""
    return _PLAIN_TAG.fullmatch(step.tag) is not None


@lru_cache(maxsize=20_000)
def _names(tag: str, attribute: str, value: str | None) -> tuple[Step, ...]:
    if not value:
        return ()
    return tuple(Step(tag, attribute, word) for word in (value.split() if attribute == "class" else [value]))


def _may_hold_label(token: Token) -> bool:
    return not any(above.tag in _HEADLINE_TAGS for above in token.lineage())


def _looks_like_label(token: Token) -> bool:
    if len(token.text) > LONGEST_LABEL:
        return False
    if token.text.endswith((":", "：")):
        return True
    parent = token.parent
    assert parent is not None
    if len(parent.children) == 1 and parent.parent is not None:
        siblings = parent.parent.children
        if siblings[0] is parent and len(siblings) > 1 and siblings[1].text.startswith((":", "：")):
            return True
    holders = (parent, parent.parent or parent)
    return any(h.tag in _LABEL_TAGS or "label" in h.step.value.lower() for h in holders) and not token.linked
