"""The two classifiers together and alone, on the sample web; and subjects on sites not trained on.

FOLDER has pages.jsonl.xz (page events) and truth.jsonl ({"url", "domain": the page's subject}).
"""

from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.forms import CONFIG, read_documents, read_truth
from pagefold.cli.main import pagefold
from pagefold.discovery.finder import SourceFinder
from pagefold.discovery.forms.classifier import Scores
from pagefold.discovery.subjects.classifier import SubjectClassifier
from pagefold.discovery.subjects.terms import page_terms
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import parse_page
from tests.discovery.sample_web import EXAMPLES, FORMS, SITES, write_examples


def compare(model: Path) -> None:
    """Takes each subject in turn as the wanted one, and counts each site's form once."""
    outcomes = defaultdict(Counter)
    for wanted in EXAMPLES:
        finder = SourceFinder(parse_config({"discovery": {"subject": wanted, "subjects_model": model}}))
        for site in SITES:
            verdicts = defaultdict(list)
            for number, (path, reply) in enumerate(site.routes().items()):
                headers = {"content-type": reply.headers["Content-Type"]}
                page = Page(f"https://sample.example{path}", reply.body, Stamp(0, 0), headers=headers)
                findings = finder.judge(parse_page(page, CONFIG.limits))
                for name, finding in zip(site.forms_on(number), findings, strict=True):
                    verdicts[name].append(finding.verdict)
            for name, said in verdicts.items():
                true = site.subject == wanted and FORMS[name].is_interface
                outcomes["form classifier alone"][any(each.searchable for each in said), true] += 1
                outcomes["page classifier alone"][any(each.subject == wanted for each in said), true] += 1
                outcomes["together"][any(each.is_source for each in said), true] += 1
    print(f"Sample web: {len(SITES)} sites, {sum(len(site.forms) for site in SITES)} forms")
    for name, counts in outcomes.items():
        print(f"  {name}: {Scores.of(counts)}")


def unseen_sites(folder: Path) -> None:
    """Judges each site's pages with its subject trained from other sites, and with it not trained at all."""
    truth = read_truth(folder)
    groups = defaultdict(list)
    for document in read_documents(folder):
        groups[truth[document.url]["domain"], document.site].append(page_terms(document))
    outcomes = defaultdict(Counter)
    for (subject, site), pages in groups.items():
        examples = defaultdict(list)
        for (other_subject, other_site), other_pages in groups.items():
            if other_site != site:
                examples[other_subject] += other_pages
        trials = {"subject trained": dict(examples)} if subject in examples else {}
        examples.pop(subject, None)
        for trial, known in (trials | {"subject not trained": examples}).items():
            classifier = SubjectClassifier.fit(known)
            for terms in pages:
                said = classifier.classify(terms, CONFIG.discovery.subject_share)
                outcomes[trial]["none" if said is None else "right" if said == subject else "wrong"] += 1
    print("Pages of sites that were not trained on")
    for trial, counts in outcomes.items():
        print(f"  {trial}: {dict(counts)}")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path), required=False)
def main(folder: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        examples, model = write_examples(Path(scratch, "examples")), Path(scratch, "subjects.json")
        pagefold(["train", "subjects", str(examples), "--output", str(model)], standalone_mode=False)
        compare(model)
    if folder:
        unseen_sites(folder)


if __name__ == "__main__":
    main()
