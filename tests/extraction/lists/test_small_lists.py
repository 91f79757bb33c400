import pytest

from tests.support.lists import CARD, NAMES, PRODUCT, PRODUCTS, each, found_in, is_list_page, rows

UNPRICED = CARD.replace('<span class="price">{price}</span>', "")


def test_a_page_of_linked_names_is_a_list_though_few_have_a_price():
    html = each(UNPRICED, NAMES[:3]) + each(CARD, NAMES[3:4])
    assert is_list_page(html)
    assert rows(html, PRODUCT) == [*({"name": name} for name in NAMES[:3]), PRODUCTS[3]]


def test_a_price_that_every_row_shares_is_kept():
    assert rows(each(CARD.replace("{price}", "$5.00")), PRODUCT) == [
        {"name": name, "price": "$5.00"} for name in NAMES
    ]


@pytest.mark.parametrize("struck", ["<del>$99.00</del>", '<s class="price">$20{n}.00</s>'])
def test_a_struck_amount_is_never_the_price(struck):
    card = CARD.replace('<span class="price">', f"{struck} <span>")
    assert rows(each(card), PRODUCT) == PRODUCTS


def test_a_card_without_a_price_stays_in_its_grid():
    lines = [each(CARD, NAMES[:1]) + each(UNPRICED, NAMES[1:2]), each(CARD, NAMES[2:4])]
    html = "".join(f'<div class="line">{line}</div>' for line in lines)
    assert rows(html, PRODUCT) == [PRODUCTS[0], {"name": NAMES[1]}, *PRODUCTS[2:4]]


def test_a_bold_first_line_is_the_name_though_the_address_is_longer():
    html = each("<p><b>{name}</b><br>1{n} Mill Street, Askham<br>202-555-011{n}</p>")
    first = rows(html, {"name": "organization", "address": "address", "phone": "phone"})[0]
    assert first == {"name": NAMES[0], "address": "10 Mill Street, Askham", "phone": "202-555-0110"}


def test_a_menu_above_the_rows_is_not_their_header():
    menu = "<nav><a href=/>Home</a><a href=/a>Shop</a><a href=/b>Help</a></nav>"
    found, _ = found_in(menu + "<div>" + each(CARD.replace("</div>", "<i>{n} left</i></div>")) + "</div>")
    assert not any(column.labels for column in found.columns)
