from collections import Counter

import pytest

from pagefold.discovery.subjects.classifier import SubjectClassifier
from pagefold.discovery.subjects.terms import terms_of
from pagefold.discovery.vocabulary import subject_vocabulary
from pagefold.schemas.config.loading import parse_config
from tests.discovery.sample_web import EXAMPLES, SITES

SHARE = parse_config({}).discovery.subject_share


def fit(examples):
    return SubjectClassifier.fit(
        {name: [Counter(terms_of(t)) for t in texts] for name, texts in examples.items()}
    )


def subject_of(classifier, text):
    return classifier.classify(Counter(terms_of(text)), SHARE)


def test_english_loses_its_stop_words_and_plurals():
    assert terms_of("The Vacancies and jobs of 2027 in our business: click here") == [
        "vacancy",
        "job",
        "business",
    ]


def test_chinese_is_segmented_simplified_and_kept_by_part_of_speech():
    assert terms_of("首页：我們非常需要兩位工程師，但是Java經驗") == ["java", "工程师", "经验"]


@pytest.mark.parametrize("site", SITES, ids=lambda site: str(site.subject))
def test_unseen_pages_get_their_subject_or_none(site):
    classifier = fit(EXAMPLES)
    assert {subject_of(classifier, text) for text in site.texts} == {site.subject}


def test_one_subject_alone_can_be_told_from_the_rest():
    classifier = fit({"jobs": EXAMPLES["jobs"]})
    said = [subject_of(classifier, site.texts[0]) for site in SITES]
    assert said == [site.subject if site.subject == "jobs" else None for site in SITES]


def test_a_word_on_every_subjects_pages_has_no_information_gain():
    classifier = fit({name: [f"acme acme {text}" for text in texts] for name, texts in EXAMPLES.items()})
    assert all("acme" not in subject.vocabulary for subject in classifier.subjects.values())


def test_examples_named_none_teach_what_to_turn_down():
    course = (
        "Evening course: a tutor teaches resume writing and interview skills. Lessons, classroom, tuition."
    )
    counter_examples = ["Course with a tutor: lessons in the classroom, tuition for evening writing."]
    assert subject_of(fit(EXAMPLES), course) == "jobs"
    assert subject_of(fit(EXAMPLES | {"none": counter_examples}), course) is None


def test_the_vocabulary_covers_regions_on_the_wanted_subject_only(trained):
    assert subject_vocabulary(parse_config({})) is None
    vocabulary = subject_vocabulary(parse_config({"discovery": {"subject": "jobs"}}))
    assert vocabulary.covers("Java工程师 本科 月薪两万；销售经理 三年经验")
    assert not vocabulary.covers("Paperback novels and poetry")
    assert vocabulary.share("") == 0
