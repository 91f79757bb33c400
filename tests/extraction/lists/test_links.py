import pytest

from tests.support.lists import CARD, NAMES, PRODUCT, PROSE, each, records, rows

OWN = [f"shop.example/p/{n}" for n in range(6)]


def listings(html):
    return [record.listing for record in records(html)]


def test_the_listing_is_the_canonical_link_of_the_title():
    card = CARD.replace("/p/{n}", "/p/{n}?utm_source=list").replace(
        "<h3>", '<a href="/by/{n}">Maker {n}</a><h3>'
    )
    assert listings(each(card)) == OWN


def test_rows_that_share_a_link_have_no_listing():
    assert listings(each(CARD).replace("/p/1", "/p/0")) == [None, None, *OWN[2:]]


def test_a_link_to_a_company_is_never_the_listing_of_its_job():
    job = "<li><h3>{name} maker</h3><a href=/c/{n}><img src=/{n}.png></a><a href=/c/{n}>Firm {n}</a></li>"
    assert listings(each(job)) == [None] * 6


def test_a_link_to_a_company_in_a_table_is_never_the_listing_of_its_job():
    job = '<tr><td>Welder {n}</td><td><a href="/c/{n}">{name} Works of Leeds</a></td><td>{price}</td></tr>'
    assert (
        listings(f"<table><tr><th>Job</th><th>Company</th><th>Pay</th></tr>{each(job)}</table>") == [None] * 6
    )


def test_a_link_to_an_author_is_never_the_listing_of_a_review():
    assert (
        listings(each('<li><h4><a href="/user/{n}">{name}</a></h4><p>{n}. ' + PROSE + "</p></li>"))
        == [None] * 6
    )


def test_an_unmarked_link_to_a_firm_is_not_the_listing_of_the_job_named_before_it():
    firm = '<a href="/c/{n}">成都第{n}机械设备制造有限公司</a>'
    job = "<tr><td>焊接技术员{n}</td><td>" + firm + "</td><td>{price}</td></tr>"
    assert listings(f"<table>{each(job)}</table>") == [None] * 6


def test_a_long_link_is_not_the_listing_of_a_row_with_a_short_heading():
    event = '<li><h3>Gig {n}</h3><a href="/at/{n}">The Old {name} Rooms by the river</a><b>{price}</b></li>'
    assert listings(each(event)) == [None] * 6


def test_a_link_that_two_unlike_rows_share_is_the_listing_of_none():
    event = '<li><a href="/at/{n}">The Old Rooms by the river, hall {n}</a><i>{name}</i><b>{price}</b></li>'
    assert listings(each(event)) == [f"shop.example/at/{n}" for n in range(6)]
    assert listings(each(event).replace("/at/1", "/at/0").replace("hall 1", "hall 0")) == [None] * 6


@pytest.mark.parametrize(
    "link", ['<a href="/mail?to={n}">Send message</a>', '<a href="/x/{n}"><img src="/{n}.png"></a>']
)
def test_a_link_beside_a_review_is_not_its_listing(link):
    assert listings(each("<li><b>{name}</b><p>{n}. " + PROSE + f"</p>{link}</li>")) == [None] * 6


def test_a_link_to_a_larger_picture_is_no_listing():
    card = '<li><a href="/big/{n}.jpg"><img src="/{n}.jpg"></a><h3>{name}</h3><b>{price}</b></li>'
    assert listings(each(card)) == [None] * 6


def test_a_details_link_stands_in_for_a_title_without_one():
    card = '<li><h3>{name}</h3><b>{price}</b><a href="/cart/{n}">Buy</a><a href="/p/{n}">Details</a></li>'
    assert listings(each(card)) == OWN


def test_a_link_to_another_site_is_a_website():
    card = CARD.replace("</div>", '<a href="https://firm{n}.example/">Website</a></div>')
    assert rows(each(card), {"website": "url"})[2] == {"website": "https://firm2.example/"}
    assert listings(each(card)) == OWN


def ids(html):
    return {record.fields["name"]: record.id for record in records(html, PRODUCT)}


def test_ids_survive_a_recrawl_with_another_order_and_other_prices():
    for card in (CARD, "<li><h3>{name}</h3><b>{price}</b></li>"):
        before = ids(each(card))
        assert ids(each(card, NAMES[::-1]).replace("$49.00", "$39.00")) == before
        assert len(set(before.values())) == 6
