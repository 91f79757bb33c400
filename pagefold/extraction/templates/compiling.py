"""Finds the plainest locator that reads from the sample what EXALG+ aligned in a slot."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from pagefold.extraction.templates.indexing import IndexedLookup
from pagefold.extraction.templates.locators import TEXT, Anchor, Locator, Step, is_blank, trimmed
from pagefold.extraction.templates.tokens import LONGEST_LABEL, Sample, Token, is_selectable, leading_label
from pagefold.web.text import text_of

PageTexts = list[list[str]]  # for each page of the sample
_EXEMPLARS = 3
_MOST_HOPS = 12
_MOST_LEVELS = 6
_MOST_ORDINALS = 5
_PLAIN_TAGS = frozenset({"div", "p", "span", "td", "dd"})


class _Trial(NamedTuple):
    score: float
    is_exact: bool
    locator: Locator
    texts: PageTexts


class Compiler:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._lookups = [IndexedLookup(page.document.tree) for page in sample.pages]

    def compile(self, tokens: Sequence[Token], wanted: PageTexts) -> Locator | None:
        """None if no locator is right in enough of the slot's pages."""
        index = None if any(len(texts) > 1 for texts in wanted) else 0
        by_page = {token.page: token for token in reversed(tokens) if token.first}
        exemplars = sorted(by_page.values(), key=lambda token: (-token.quoted, -len(wanted[token.page])))
        trials: dict[Locator, _Trial] = {}
        best = None
        for _ in range(min(_EXEMPLARS, len(exemplars))):
            # The next guesses come from a page on which the best one so far is wrong.
            failing = [token for token in exemplars if best and best.texts[token.page] != wanted[token.page]]
            exemplars.remove(token := (failing or exemplars)[0])
            for tier in self._candidates(token, is_set=index is None):
                for locator in tier:
                    if (locator := replace(locator, index=index)) not in trials:
                        trials[locator] = self._try(locator, wanted)
                best = max(trials.values(), key=lambda trial: trial.score, default=None)
                if best and best.is_exact:
                    return best.locator
        return best.locator if best and 3 * best.score >= len(by_page) else None

    def read(self, locator: Locator) -> PageTexts:
        return [lookup.read(locator) for lookup in self._lookups]

    def _try(self, locator: Locator, wanted: PageTexts) -> _Trial:
        found = self.read(locator)
        pairs = [(texts, want) for texts, want in zip(found, wanted, strict=True) if texts]
        right = sum(texts == want for texts, want in pairs)
        starts_right = sum(texts[:1] == want[:1] for texts, want in pairs)
        extra = sum(not want for _, want in pairs)
        wrong = len(pairs) - extra - starts_right
        is_sure = bool(locator.label) or (
            not locator.is_positional and all(len(lookup.read_all(locator)) < 2 for lookup in self._lookups)
        )
        # A label or a unique path may well find the value where alignment missed it. A position only guesses.
        score = (right + starts_right - wrong) / 2 + (extra / 2 if is_sure else -extra / 2 - 0.1)
        is_exact = right == sum(map(bool, wanted)) and (is_sure or not extra)
        return _Trial(score, is_exact, locator, found)

    def _candidates(self, token: Token, is_set: bool) -> Iterator[list[Locator]]:
        """Tiers of locators, from those that survive most changes to a page to those that survive fewest."""
        if (label := leading_label(token)) is not None:
            up = next(level for level, above in enumerate(label.lineage()) if above is token)
            yield [
                Locator(anchor, label.prefix or label.text, up, has_wide_spaces=_has_wide_spaces(label))
                for anchor in self._label_anchors(label)
            ]
            return
        landmarks = list(self._landmarks(token))
        is_labelled = bool(landmarks) and landmarks[0] is self._sample.text_before(token)
        anchors, chain = self._path(token)
        if is_labelled and landmarks[0].is_label:
            # An element with a name of its own may be there under other labels too: "Price:", "Sale:".
            named = [] if chain else list(map(Locator, anchors))
            yield self._from_landmark(landmarks[0], token, is_set) + named
        plain = tuple(link.step for link in chain)
        if not is_set and any(_position(link)[1] > 1 for link in chain):
            for landmark in landmarks[:1] if is_labelled else []:
                yield self._from_landmark(landmark, token, is_set)
        if not is_set and (guarded := _numbered(chain, guarded=True)) != plain:
            yield [Locator(anchor, steps=guarded) for anchor in anchors]
        yield [Locator(anchor, steps=plain) for anchor in anchors]
        for landmark in landmarks[:2]:
            yield self._from_landmark(landmark, token, is_set)
        yield [Locator(anchors[-1], steps=steps) for steps in _numberings(chain)]

    def _path(self, token: Token) -> tuple[list[Anchor], list[Token]]:
        """Ways to find the token's nearest anchor, and the tokens from there down to it."""
        lineage = list(_holder(token).lineage())[:-1]
        places = [at for at, above in enumerate(lineage) if self._sample.is_anchor(above.step)]
        places = places or [len(lineage) - 1]
        nearest = lineage[places[0]].step
        anchors: list[Anchor] = [(nearest,)]
        if nearest.attribute == "class" and len(places) > 2:
            anchors.insert(0, (lineage[places[1]].step, nearest))
        return anchors, lineage[: places[0]][::-1]

    def _landmarks(self, token: Token) -> Iterator[Token]:
        """Template texts shortly before the token, nearest first."""
        for text in self._sample.texts_before(token):
            is_template = text.is_label or (text.support > 1 and not text.linked)
            if is_template and not text.prefix and len(text.text) <= LONGEST_LABEL:
                yield text

    def _label_anchors(self, label: Token) -> list[Anchor]:
        assert label.parent is not None
        if not is_selectable(label.parent.step):
            return []
        scopes = [
            above.step for above in islice(label.lineage(), 2, None) if self._sample.is_anchor(above.step)
        ]
        anchors = [*[(scope, label.parent.step) for scope in scopes[:1]], (label.parent.step,)]
        return anchors[::-1] if label.support == len(self._sample.pages) and label.mark else anchors

    def _from_landmark(self, label: Token, token: Token, is_set: bool) -> list[Locator]:
        above_value = list(_holder(token).lineage())
        if label.parent in above_value[:1]:
            above_value.insert(0, token)
        for up, start in enumerate(islice(label.lineage(), _MOST_LEVELS)):
            if start.parent in above_value[1:]:
                chain = above_value[: above_value.index(start.parent)][::-1]
                hop = _hops(start, chain[0])
                if not hop or len(chain) > _MOST_LEVELS:
                    break
                tails = [tuple(link.step for link in chain[1:]), _numbered(chain[1:])]
                return [
                    Locator(
                        anchor,
                        label.text,
                        up,
                        hop,
                        run,
                        (Step(chain[0].tag), *tail),
                        has_wide_spaces=_has_wide_spaces(label),
                    )
                    for anchor in self._label_anchors(label)
                    for run in ((False, True) if is_set else (False,))
                    for tail in tails
                ]
        return []


def value_of(token: Token) -> str:
    text = token.text or text_of(token.node)
    label = leading_label(token)
    return trimmed(text.removeprefix(label.prefix or label.text) if label else text)


def _has_wide_spaces(label: Token) -> bool:
    return any(char.isspace() and not char.isascii() for char in label.node.text_content or "")


def _holder(token: Token) -> Token:
    """A text that fills its element is read as that element, so that markup inside it later cuts nothing."""
    return token.parent if token.tag == TEXT and token.parent and len(token.parent.children) == 1 else token


def _hops(start: Token, goal: Token) -> int:
    node, hops = start.node.next, 0
    while node is not None and hops < _MOST_HOPS:
        hops += not is_blank(node)
        if node.mem_id == goal.node.mem_id:
            return hops
        node = node.next
    return 0


def _position(token: Token) -> tuple[int, int]:
    """Its place, from 1, among the siblings that its step matches, and their number."""
    assert token.parent is not None
    step = token.step
    alike = [t for t in token.parent.children if t.tag == step.tag and (not step.value or step in t.names)]
    return alike.index(token) + 1, len(alike)


def _numbered(chain: Sequence[Token], guarded: bool = False) -> tuple[Step, ...]:
    steps = []
    for token in chain:
        nth, count = _position(token)
        # If a second plain paragraph turns up, there is no telling which is the value.
        is_nameless_end = guarded and token is chain[-1] and not token.step.value and token.tag in _PLAIN_TAGS
        is_counted = count > 1 or is_nameless_end
        steps.append(token.step._replace(nth=nth, of=count * guarded) if is_counted else token.step)
    return tuple(steps)


def _numberings(chain: Sequence[Token]) -> Iterator[tuple[Step, ...]]:
    """With every step numbered, and with one of them unnumbered, or numbered from the end."""
    steps = _numbered(chain)
    yield steps
    for at in [at for at, step in enumerate(steps) if step.nth][-_MOST_ORDINALS:]:
        for nth in (0, steps[at].nth - _position(chain[at])[1] - 1):
            yield (*steps[:at], steps[at]._replace(nth=nth), *steps[at + 1 :])
