"""Puts the two classifiers together: a source is a searchable form on a page of a wanted subject."""

from typing import NamedTuple

from pagefold.discovery.forms.classifier import load_form_classifier
from pagefold.discovery.forms.features import Evidence
from pagefold.discovery.forms.interface import action_of, searches_the_web
from pagefold.discovery.forms.reading import Form, read_forms
from pagefold.discovery.subjects.classifier import load_subject_classifier
from pagefold.discovery.subjects.terms import page_terms
from pagefold.schemas.config import Config
from pagefold.schemas.sources import FormVerdict
from pagefold.web.document import Document


class Finding(NamedTuple):
    form: Form
    verdict: FormVerdict


class SourceFinder:
    """With no subjects trained, every page counts as being on the subject."""

    def __init__(self, config: Config) -> None:
        self._settings = config.discovery
        self._limits = config.limits
        self._forms = load_form_classifier(config.discovery)
        self._subjects = load_subject_classifier(config.discovery)

    def judge(self, document: Document, anchor_text: str = "") -> list[Finding]:
        """One finding for each form of the page. `anchor_text` is that of the link that led to it."""
        forms = read_forms(document.html, self._limits)
        subject = None
        if forms and self._subjects is not None:
            subject = self._subjects.classify(page_terms(document, anchor_text), self._settings.subject_share)
        return [Finding(form, self._verdict(form, document, subject)) for form in forms]

    def _verdict(self, form: Form, document: Document, subject: str | None) -> FormVerdict:
        evidence = Evidence(form)
        searchable, rule = self._forms.classify(evidence)
        objection = self._objection(form, document, subject) if searchable else "not a query interface"
        return FormVerdict(
            url=document.url,
            form=form.index,
            searchable=searchable,
            subject=subject,
            is_source=objection is None,
            rule=rule,
            signs_for=evidence.signs_for,
            signs_against=evidence.signs_against,
            reason=objection or "a query interface",
        )

    def _objection(self, form: Form, document: Document, subject: str | None) -> str | None:
        if searches_the_web(form, action_of(form, document)):
            return "searches a general web engine"
        if self._subjects is not None and subject is None:
            return "the page is on none of the subjects"
        if self._settings.subject and subject not in self._settings.subject:
            return "the page is on another subject"
        return None
