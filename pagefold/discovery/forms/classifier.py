"""The form classifier: a C4.5 tree, shipped fitted, that reads as IF/THEN rules."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from msgspec import Struct

from pagefold.discovery.forms import c45
from pagefold.discovery.forms.features import Evidence
from pagefold.discovery.forms.reading import Form
from pagefold.discovery.model_files import read_model
from pagefold.schemas.config.discovery import FORMS_MODEL, Discovery, FeatureSet

FOLDS = 10

# One site repeats a form on many pages, so a branch for a handful of cases learns that site.
_LEAST_SHARE = 0.01
_LEAST_CASES = 2


class LabelledForm(NamedTuple):
    site: str
    evidence: Evidence
    searchable: bool


class FormClassifier(Struct):
    feature_set: FeatureSet
    tree: c45.Tree

    def __post_init__(self) -> None:
        known = Evidence(Form(0, {}, "")).features(self.feature_set)
        asked = {condition.feature for rule in c45.rules_of(self.tree) for condition in rule.conditions}
        if unknown := asked - known.keys():
            raise ValueError(f"unknown features: {', '.join(sorted(unknown))}")

    @classmethod
    def fit(cls, examples: Sequence[LabelledForm], feature_set: FeatureSet) -> Self:
        cases = [c45.Case(example.evidence.features(feature_set), example.searchable) for example in examples]
        return cls(feature_set, c45.fit(cases, max(_LEAST_CASES, int(_LEAST_SHARE * len(cases)))))

    def classify(self, evidence: Evidence) -> tuple[bool, str]:
        """Whether the form is searchable, and the rule that says so."""
        rule = c45.rule_for(self.tree, evidence.features(self.feature_set))
        return rule.leaf.label, _in_words(rule)

    def rules(self) -> list[str]:
        return [
            f"{_in_words(rule)}  (forms: {rule.leaf.cases:,}, wrong: {rule.leaf.errors:,})"
            for rule in c45.rules_of(self.tree)
        ]


def shipped_model(feature_set: FeatureSet) -> Path:
    return Path(__file__).with_name(f"tree_{feature_set}.json")


def load_form_classifier(settings: Discovery) -> FormClassifier:
    default = FORMS_MODEL if FORMS_MODEL.exists() else shipped_model(settings.form_features)
    return read_model(settings.forms_model or default, FormClassifier, "pagefold train forms")


def _in_words(rule: c45.Rule) -> str:
    # A later test of a feature on the same side is tighter, and replaces the earlier one.
    bounds = {(feature, above): threshold for feature, threshold, above in rule.conditions}
    tests = [f"{feature} {'>' if above else '<='} {bound}" for (feature, above), bound in bounds.items()]
    return f"IF {' AND '.join(tests) or 'true'} THEN {'searchable' if rule.leaf.label else 'not searchable'}"


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, outcomes: Counter[tuple[bool, bool]]) -> Self:
        """From counts of (what was said, what is true)."""
        right = outcomes[True, True]
        said, true = right + outcomes[True, False], right + outcomes[False, True]
        return cls(right / (said or 1), right / (true or 1), 2 * right / (said + true or 1))

    def __str__(self) -> str:
        return f"precision {self.precision:.3f}, recall {self.recall:.3f}, F1 {self.f1:.3f}"


def cross_validate(examples: Sequence[LabelledForm], feature_set: FeatureSet, seed: int = 0) -> Scores:
    """Judges each form with a tree that saw none of its site. Needs two sites at least."""
    sites = sorted({each.site for each in examples})
    Random(seed).shuffle(sites)
    fold_of = {site: place % FOLDS for place, site in enumerate(sites)}
    outcomes: Counter[tuple[bool, bool]] = Counter()
    for fold in set(fold_of.values()):
        classifier = FormClassifier.fit(
            [each for each in examples if fold_of[each.site] != fold], feature_set
        )
        held_out = (each for each in examples if fold_of[each.site] == fold)
        outcomes.update((classifier.classify(each.evidence)[0], each.searchable) for each in held_out)
    return Scores.of(outcomes)
