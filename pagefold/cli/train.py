from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from pagefold.cli import options
from pagefold.cli.output import Progress, say
from pagefold.discovery.forms.classifier import FormClassifier, LabelledForm, cross_validate
from pagefold.discovery.forms.features import Evidence
from pagefold.discovery.forms.labels import read_labels
from pagefold.discovery.forms.reading import read_forms
from pagefold.discovery.model_files import write_model
from pagefold.discovery.subjects.classifier import SubjectClassifier, Terms
from pagefold.discovery.subjects.terms import page_terms
from pagefold.schemas.config import Config
from pagefold.schemas.config.discovery import FORMS_MODEL, SUBJECTS_MODEL
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.events import DeadLetter, Page
from pagefold.stages.discover import PageReader
from pagefold.streams.inputs import read_batches
from pagefold.web.document import Document

_BATCH = 100
_WORDS_SHOWN = 10

_output = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the model. Default: where `pagefold discover` will look for it.",
)


@click.group()
def command() -> None:
    """Train the subject or form classifier on your own examples."""


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.config
@options.strict
@_output
def subjects(folder: Path, config: Config, strict: bool, output: Path | None) -> None:
    """Learn subjects from FOLDER, which has a folder of example pages for each.

    A folder named "none" may hold pages that are on none of them.
    """
    parts = sorted(part for part in folder.iterdir() if part.is_dir() and not part.name.startswith("."))
    if not parts:
        raise PagefoldError(
            f"{folder}: no folders in it. Make one for each subject, such as {folder / 'jobs'}."
        )
    with Progress(strict=strict) as progress:
        examples: dict[str, list[Terms]] = {}
        for part in parts:
            pages = (
                page_terms(document, page.anchor_text) for page, document in _pages([part], config, progress)
            )
            examples[part.name] = [terms for terms in pages if terms]
            if not examples[part.name]:
                raise PagefoldError(f"{part}: no page with text in it")
        classifier = SubjectClassifier.fit(examples)
        for name, subject in classifier.subjects.items():
            say(f"{name} (pages: {len(examples[name]):,}): {' '.join(subject.vocabulary[:_WORDS_SHOWN])}")
        _save(classifier, output or config.discovery.subjects_model or SUBJECTS_MODEL)


@command.command()
@options.inputs
@click.option(
    "--labels",
    type=click.Path(path_type=Path),
    required=True,
    help='JSON lines with "url", "form" and "searchable", as `pagefold discover` prints them.',
)
@options.config
@options.strict
@_output
def forms(inputs: tuple[str, ...], labels: Path, config: Config, strict: bool, output: Path | None) -> None:
    """Fit the form classifier to the labelled forms of the pages in INPUT, and print its rules."""
    with Progress(strict=strict) as progress:
        examples = _labelled_forms(inputs, labels, config, progress)
        if len({example.searchable for example in examples}) < 2:
            raise PagefoldError(f"{labels}: the input must have both searchable and other labelled forms")
        feature_set = config.discovery.form_features
        classifier = FormClassifier.fit(examples, feature_set)
        say("\n".join(classifier.rules()))
        if len({example.site for example in examples}) > 1:
            say(f"Cross-validated by site: {cross_validate(examples, feature_set)}")
        _save(classifier, output or config.discovery.forms_model or FORMS_MODEL)


def _labelled_forms(
    inputs: Iterable[str], path: Path, config: Config, progress: Progress
) -> list[LabelledForm]:
    labels = read_labels(path)
    total = sum(map(len, labels.values()))
    examples = []
    for _, document in _pages(inputs, config, progress):
        if of_page := labels.pop(document.url, None):
            examples += [
                LabelledForm(document.site, Evidence(form), of_page[form.index])
                for form in read_forms(document.html, config.limits)
                if form.index in of_page
            ]
    progress.counts["labelled forms"] = len(examples)
    if len(examples) < total:
        progress.note(f"note: {total - len(examples):,} of {total:,} labels name no form of the input")
    return examples


def _pages(
    inputs: Iterable[str | Path], config: Config, progress: Progress
) -> Iterator[tuple[Page, Document]]:
    reader = PageReader(config)
    for arrivals in read_batches(inputs, config, _BATCH):
        refused: list[DeadLetter] = []
        for _, page, document in reader.read(arrivals, refused):
            progress.counts["pages"] += 1
            yield page, document
        progress.refuse(refused)
        progress.advance(len(arrivals))


def _save(model: object, path: Path) -> None:
    write_model(path, model)
    say(f"Wrote {path}")
