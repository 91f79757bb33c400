"""The page classifier: multinomial naive Bayes over the words with the most information gain."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from math import log1p, sqrt
from typing import Annotated, Self

from msgspec import Meta, Struct

from pagefold.discovery.forms.c45 import entropy
from pagefold.discovery.model_files import read_model
from pagefold.schemas.config.discovery import SUBJECTS_MODEL, Discovery
from pagefold.schemas.errors import PagefoldError, suggest

Terms = Mapping[str, int]

NO_SUBJECT = "none"  # examples under this name teach what to turn down

_VOCABULARY_SIZE = 100
_SMOOTHING = 1e-4  # the probability of a word that no example of a subject has
_LEAST_WORDS = 3  # different ones: a single word, repeated, makes no subject


class Subject(Struct):
    vocabulary: list[str]  # the words that mark it, best first
    probabilities: dict[str, Annotated[float, Meta(ge=0)]]  # of the words of every subject's vocabulary


class SubjectClassifier(Struct):
    subjects: Annotated[dict[str, Subject], Meta(min_length=1)]

    @classmethod
    def fit(cls, examples: Mapping[str, Sequence[Terms]]) -> Self:
        presence = {name: _presence(pages) for name, pages in examples.items()}
        frequency = {name: _frequency(pages) for name, pages in examples.items()}
        vocabularies = {name: _vocabulary(name, presence, frequency[name]) for name in examples}
        chosen = sorted({word for words in vocabularies.values() for word in words})
        return cls(
            {
                name: Subject(
                    words, {word: frequency[name][word] for word in chosen if word in frequency[name]}
                )
                for name, words in vocabularies.items()
            }
        )

    def classify(self, terms: Terms, least_share: float) -> str | None:
        """The likeliest subject, or None.

        Bayes only ranks the subjects that it knows, so the winner must also account for `least_share` of
        the page's words. Priors are equal: how many examples a user saved says nothing of the web.
        """
        name = max(self.subjects, key=lambda name: _log_likelihood(self.subjects[name], terms))
        found = [word for word in self.subjects[name].vocabulary if word in terms]
        if name == NO_SUBJECT or len(found) < _LEAST_WORDS or share_of(found, terms) < least_share:
            return None
        return name


def share_of(vocabulary: Collection[str], terms: Terms) -> float:
    return sum(terms.get(word, 0) for word in vocabulary) / (sum(terms.values()) or 1)


def load_subject_classifier(settings: Discovery) -> SubjectClassifier | None:
    """None if there is no model, and the config needs none."""
    if not (settings.subjects_model or settings.subject or SUBJECTS_MODEL.exists()):
        return None
    path = settings.subjects_model or SUBJECTS_MODEL
    classifier = read_model(path, SubjectClassifier, "pagefold train subjects FOLDER")
    trained = [name for name in classifier.subjects if name != NO_SUBJECT]
    for name in settings.subject:
        if name not in trained:
            raise PagefoldError(
                f'discovery.subject: "{name}" is not in {path}.{suggest(name, trained)} '
                f"Trained: {', '.join(trained)}"
            )
    return classifier


def _log_likelihood(subject: Subject, terms: Terms) -> float:
    """Less that of a subject with none of the words, so that only the words it has need a look."""
    return sum(
        sqrt(terms[word]) * log1p(probability / _SMOOTHING)
        for word, probability in subject.probabilities.items()
        if word in terms
    )


def _presence(pages: Sequence[Terms]) -> dict[str, float]:
    """The share of the pages that have each word."""
    counts = Counter(word for terms in pages for word in terms)
    return {word: count / len(pages) for word, count in counts.items()}


def _frequency(pages: Sequence[Terms]) -> dict[str, float]:
    """Each page has the same say. Words come in bursts, so a count weighs only its square root."""
    frequency: defaultdict[str, float] = defaultdict(float)
    for terms in pages:
        length = sum(map(sqrt, terms.values()))
        for word, count in terms.items():
            frequency[word] += sqrt(count) / length / len(pages)
    return frequency


def _vocabulary(
    name: str, presence: Mapping[str, dict[str, float]], frequency: dict[str, float]
) -> list[str]:
    """By information gain, weighted by frequency: a site's footer is on all its pages too, but once."""
    others = [shares for other, shares in presence.items() if other != name]
    worth = {}
    for word, inside in presence[name].items():
        outside = sum(shares.get(word, 0) for shares in others) / (len(others) or 1)
        if inside > outside:
            worth[word] = _information_gain(inside, outside) * frequency[word]
    return nlargest(_VOCABULARY_SIZE, worth, key=worth.__getitem__)


def _information_gain(inside: float, outside: float) -> float:
    """Of a word on these shares of a subject's pages and of other pages, were both equally many."""
    present = (inside + outside) / 2
    return 1 - present * entropy(inside, outside) - (1 - present) * entropy(1 - inside, 1 - outside)
