"""The wanted subject's words, with which list extraction tells the listing from the regions around it."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pagefold.discovery.subjects.classifier import load_subject_classifier, share_of
from pagefold.discovery.subjects.terms import terms_of
from pagefold.schemas.config import Config
from pagefold.schemas.config.discovery import Discovery


class Vocabulary(NamedTuple):
    words: frozenset[str]
    least_share: float

    def share(self, text: str) -> float:
        """The part of the text's content words that belong to the subject."""
        return share_of(self.words, Counter(terms_of(text)))

    def covers(self, text: str) -> bool:
        return self.share(text) >= self.least_share


def subject_vocabulary(config: Config) -> Vocabulary | None:
    """None unless the config names a subject."""
    settings = config.discovery
    return _vocabulary(settings, Path.cwd()) if settings.subject else None


@cache
def _vocabulary(settings: Discovery, _folder: Path) -> Vocabulary:
    """The model's path may be relative, so the working folder is part of the cache's key."""
    classifier = load_subject_classifier(settings)
    assert classifier is not None
    words = frozenset(word for name in settings.subject for word in classifier.subjects[name].vocabulary)
    return Vocabulary(words, settings.subject_share)
