import pytest

from pagefold.extraction.places import names_city
from tests.support.lists import rows, site_page

JOBS = ["后端开发工程师", "产品经理", "销售代表", "前端开发", "会计", "行政助理"]
TRADES = ["青禾科技", "远帆贸易", "云仓物流", "明华电子", "松果软件", "蜀味餐饮"]
SHORT_NAMES = [name[:2] for name in TRADES]
CITIES = ["无锡", "洛阳-涧西区", "石家庄", "四川·绵阳", "金华市", "珠海"]
FIELDS = {"title": "title", "company": "organization", "city": "category"}
COMPANIES = {
    "legal names": [f"杭州{name}有限公司" for name in TRADES],
    "names that are cut off": [f"杭州{name}有限..." for name in TRADES],
    "names that end with a trade": TRADES,
    "short names among those": SHORT_NAMES[:4] + TRADES[4:],
}


def job_list(companies, company="{name}"):
    lines = (
        f'<li><a href="/job/{n}">{job}</a><i>{company.format(n=n, name=name)}</i><u>{city}</u></li>'
        for n, (job, name, city) in enumerate(zip(JOBS, companies, CITIES, strict=True))
    )
    return site_page(f"<ul>{''.join(lines)}</ul>")


def jobs_at(companies):
    return [dict(zip(FIELDS, row, strict=True)) for row in zip(JOBS, companies, CITIES, strict=True)]


@pytest.mark.parametrize("company", ["{name}", '<a href="/c/{n}">{name}</a>'])
@pytest.mark.parametrize("kind", COMPANIES)
def test_companies_and_cities_need_no_label(kind, company):
    assert rows(job_list(COMPANIES[kind], company), FIELDS) == jobs_at(COMPANIES[kind])


def test_short_names_are_companies_if_their_links_say_so():
    assert rows(job_list(SHORT_NAMES, '<a href="/company/{n}">{name}</a>'), FIELDS) == jobs_at(SHORT_NAMES)


@pytest.mark.parametrize("others", [SHORT_NAMES, ["计算机软件", "国际贸易"] * 3])
def test_mere_words_and_industries_are_no_companies(others):
    assert "company" not in rows(job_list(others), FIELDS)[0]


def test_without_fields_they_are_named_by_their_look():
    first = rows(job_list(TRADES))[0]
    assert (first["organization"], first["city"]) == (TRADES[0], CITIES[0])


@pytest.mark.parametrize("text", ["杭州青禾科技", "南京板鸭", "销售代表-上海", "Paris", ""])
def test_a_text_that_only_mentions_a_city_names_none(text):
    assert not names_city(text)
