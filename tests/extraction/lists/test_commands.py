from tests.discovery.sample_web import EXAMPLES
from tests.support.command import json_lines, write_json_lines
from tests.support.lists import CARD, NAMES, PRODUCTS, URL, each, site_page

FIELDS = '[fields]\nname = "title"\nprice = "price"\n'


def extracted(pagefold, tmp_path, config, *pages):
    events = [{"url": f"{URL}?page={number}", "html": html} for number, html in enumerate(pages)]
    printed = pagefold("extract", write_json_lines(tmp_path / "pages.jsonl", events), config=config).stdout
    return [line["fields"] for line in json_lines(printed)]


def test_extract_prints_each_row_under_the_declared_names(pagefold, tmp_path):
    assert extracted(pagefold, tmp_path, FIELDS, site_page(each(CARD))) == PRODUCTS


def test_an_example_of_one_row_names_the_columns_of_all_the_sites_pages(pagefold, tmp_path):
    card = CARD.replace("</div>", "<i>Maker {n}</i><u>Finish {n}</u></div>")
    config = (
        '[fields]\nname = "title"\nlook = "text"\n'
        f'[[examples]]\nurl = "{URL}?page=0"\nfields = {{ name = "Steel Kettle", look = "Finish 1" }}\n'
    )
    found = extracted(pagefold, tmp_path, config, each(card, NAMES[:3]), each(card, NAMES[3:]))
    assert found == [{"name": name, "look": f"Finish {n}"} for n, name in enumerate(NAMES)]


def test_a_list_on_the_subject_wins_over_a_longer_one(pagefold, tmp_path):
    for subject, texts in EXAMPLES.items():
        (tmp_path / "examples" / subject).mkdir(parents=True)
        for number, text in enumerate(texts):
            (tmp_path / "examples" / subject / f"{number}.html").write_text(
                f"<p>{text}</p>", encoding="utf-8"
            )
    pagefold("train", "subjects", "examples")
    jobs = each(
        '<li><a href="/j/{n}">Engineer job {n}</a><i>Good salary, experience needed</i></li>', NAMES[:4]
    )
    books = each(
        '<div><h3><a href="/b/{n}">The {name}, a novel</a></h3><p>Paperback, signed by the author</p></div>'
    )
    html = f"<div>{books}</div><ul>{jobs}</ul>"
    fields = '[fields]\nname = "title"\n'
    assert extracted(pagefold, tmp_path, fields, html)[0] == {"name": "The Oak Stool, a novel"}
    found = extracted(pagefold, tmp_path, fields + '[discovery]\nsubject = "jobs"\n', html)
    assert found == [{"name": f"Engineer job {n}"} for n in range(4)]
