"""Simple tree matching, on shapes that equal subtrees share, so that each pair is matched once."""

from pagefold.extraction.lists.outline import CELLS, Node

_WIDEST = 24  # children past this many say nothing new about a shape
_LARGEST = 300  # nodes in a shape that is still worth matching: larger ones are parts of the layout


class TreeMatcher:
    """Holds the shapes of one page."""

    def __init__(self) -> None:
        self._ids: dict[tuple[str, tuple[int, ...]], int] = {}
        self._shapes: dict[Node, int] = {}
        self._tags: list[str] = []
        self._children: list[tuple[int, ...]] = []
        self._sizes: list[int] = []
        self._matches: dict[tuple[int, int], int] = {}

    def similarity(self, left: Node, right: Node) -> float:
        """The matching nodes, as a share of the two trees' mean size."""
        if left.texts + right.texts > _LARGEST:
            return 0.0
        one, other = self._shape(left), self._shape(right)
        if one == other:
            return 1.0
        if max(self._sizes[one], self._sizes[other]) > _LARGEST:
            return 0.0
        return 2 * self._match(one, other) / (self._sizes[one] + self._sizes[other])

    def _shape(self, node: Node) -> int:
        """A run of equal children counts once, so that three tags look like five. Cells all count."""
        if (known := self._shapes.get(node)) is not None:
            return known
        children: list[int] = []
        for child in node.children:
            shape = self._shape(child)
            if not children or shape != children[-1] or child.tag in CELLS:
                children.append(shape)
                if len(children) == _WIDEST:
                    break
        key = (node.tag, tuple(children))
        shape = self._shapes[node] = self._ids.setdefault(key, len(self._tags))
        if shape == len(self._tags):
            self._tags.append(node.tag)
            self._children.append(key[1])
            self._sizes.append(1 + sum(map(self._sizes.__getitem__, children)))
        return shape

    def _match(self, one: int, other: int) -> int:
        """0 if the roots differ; otherwise 1 plus the best ordered alignment of their children."""
        if one == other:
            return self._sizes[one]
        tags = self._tags
        if tags[one] != tags[other]:
            return 0
        if (known := self._matches.get((one, other))) is not None:
            return known
        columns = self._children[other]
        best = [0] * (len(columns) + 1)
        for child in self._children[one]:
            diagonal = 0
            for place, column in enumerate(columns, 1):
                paired = diagonal + self._match(child, column) if tags[child] == tags[column] else 0
                diagonal = best[place]
                best[place] = max(paired, diagonal, best[place - 1])
        self._matches[one, other] = best[-1] + 1
        return best[-1] + 1
