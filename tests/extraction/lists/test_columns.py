from tests.support.lists import CARD, NAMES, PRICES, PRODUCT, PRODUCTS, PROSE, columns, each, rows


def items(*contents):
    return "".join(
        f'<div class="item"><h3><a href="/p/{n}">{NAMES[n]}</a></h3>{content}</div>'
        for n, content in enumerate(contents)
    )


def test_a_missing_value_leaves_a_hole():
    price, maker = '<span class="price">$5</span>', '<span class="maker">Acme</span>'
    found = columns(items(price + maker, maker, price, '<span class="price">$7</span>' + maker))
    assert ["$5", None, "$5", "$7"] in found
    assert ["Acme", "Acme", None, "Acme"] in found


def test_unmarked_siblings_are_aligned_by_their_values():
    found = columns(
        items(
            "<span>3 beds</span><span>2 baths</span><span>Leeds</span>",
            "<span>1 baths</span><span>York</span>",
            "<span>4 beds</span><span>3 baths</span><span>York</span>",
            "<span>2 beds</span><span>Leeds</span>",
        )
    )
    assert ["3 beds", None, "4 beds", "2 beds"] in found
    assert ["2 baths", "1 baths", "3 baths", None] in found
    assert ["Leeds", "York", "York", "Leeds"] in found


def test_labels_align_and_name_values():
    html = items(
        "<p>品牌：青禾</p><p>电话：0571-55550143</p>",
        "<p>电话：0571-55550144</p><p>颜色：红色</p>",
        "<p>品牌：白石</p><p>颜色：蓝色</p>",
    )
    assert rows(html, {"brand": "category", "phone": "phone"}) == [
        {"brand": "青禾", "phone": "0571-55550143"},
        {"phone": "0571-55550144"},
        {"brand": "白石"},
    ]


def test_a_label_in_an_element_of_its_own_names_the_next_value():
    html = items(
        "<dl><dt>Brand</dt><dd>Acme</dd><dt>Colour</dt><dd>Red</dd></dl>",
        "<dl><dt>Colour</dt><dd>Blue</dd></dl>",
        "<dl><dt>Brand</dt><dd>Birch</dd><dt>Colour</dt><dd>Green</dd></dl>",
    )
    assert [row.get("brand") for row in rows(html, {"name": "title", "brand": "category"})] == [
        "Acme",
        None,
        "Birch",
    ]


def test_the_reduced_price_joins_the_plain_ones():
    plain = '<div class="cost"><span class="amount">${}</span></div>'
    reduced = '<div class="cost"><del>$90.00</del> <ins>${}</ins></div>'
    html = items(plain.format("5.00"), reduced.format("6.00"), plain.format("7.00"), plain.format("8.00"))
    assert [row["price"] for row in rows(html, PRODUCT)] == ["$5.00", "$6.00", "$7.00", "$8.00"]


def test_a_badge_does_not_fill_the_hole_of_a_price():
    price = '<span class="price">$5.00</span>'
    assert ["$5.00", None, "$5.00"] in columns(items(price, '<span class="badge">Sold out</span>', price))


def test_a_price_in_pieces_is_read_whole():
    html = items(*(f"<p><i>$</i><b>{n}9</b><sup>.50</sup></p>" for n in range(1, 4)))
    assert [row["price"] for row in rows(html, PRODUCT)] == ["$19.50", "$29.50", "$39.50"]


def test_highlighted_words_do_not_split_a_title():
    html = (
        each(CARD).replace("Steel Kettle", "<em>Steel</em> Kettle").replace("Wool Rug", "Wool <em>Rug</em>")
    )
    assert rows(html, PRODUCT) == PRODUCTS


def test_a_title_cut_short_comes_from_its_tooltip():
    html = each(CARD.replace("<a ", '<a title="{name}" ')).replace(">Steel Kettle<", ">Steel Ke…<")
    assert rows(html, PRODUCT) == PRODUCTS


def test_a_changing_number_of_tags_is_one_repeating_field():
    def tags(*names):
        return "<div>" + ", ".join(f'<a href="/t/{name}">{name}</a>' for name in names) + "</div>"

    found = columns(items(tags("oak", "seat", "sale"), tags("steel"), tags("paper", "light")))
    assert [["oak", "seat", "sale"], "steel", ["paper", "light"]] in found


def test_free_text_is_one_value_whatever_its_markup():
    bodies = [
        f"<p>{PROSE}</p>",
        f"<p>Yes.</p><blockquote>{PROSE}</blockquote><p>No.</p>",
        f"<p>So <b>it</b> is. {PROSE}</p>",
    ]
    found = rows(items(*(f"<div>{body}</div>" for body in bodies)))
    assert [row["description"] for row in found] == [
        PROSE.strip(),
        f"Yes. {PROSE}No.",
        f"So it is. {PROSE.strip()}",
    ]


def test_without_fields_the_name_comes_first_and_buttons_are_left_out():
    card = CARD.replace("<h3>", '<img src="spinner.gif" data-src="/{n}.jpg"><h3>')
    first = rows(each(card.replace("</div>", "<button>Add to cart</button></div>")))[0]
    assert next(iter(first)) == "name"
    assert first == PRODUCTS[0] | {"url": "https://shop.example/p/0", "image": "https://shop.example/0.jpg"}


FIRMS = {"company": "organization", "city": "category", "staff": "number"}
FIRM_ROWS = [
    {"company": "Acme", "city": "Leeds", "staff": "12"},
    {"company": "Birch", "staff": "340"},
    {"company": "Cole", "city": "York", "staff": "7"},
]


def firm_rows(line="tr", cell="td"):
    return "".join(
        f"<{line}>" + "".join(f"<{cell}>{firm.get(name, '')}</{cell}>" for name in FIRMS) + f"</{line}>"
        for firm in FIRM_ROWS
    )


def test_a_table_is_named_by_its_header_and_an_empty_cell_is_a_hole():
    header = "<tr><th>Company</th><th>City</th><th>Staff</th></tr>"
    assert rows(f"<table><thead>{header}</thead>{firm_rows()}</table>", FIRMS) == FIRM_ROWS
    assert rows(f"<table>{header}{firm_rows()}{header}</table>", FIRMS) == FIRM_ROWS


def test_a_header_of_plain_cells_is_no_record():
    header = "<tr><td>Company</td><td>City</td><td>Staff</td></tr>"
    assert rows(f"<table>{header}{firm_rows()}</table>", FIRMS) == FIRM_ROWS


def test_a_table_without_a_header_keeps_its_first_row():
    assert (
        rows("<table>" + each("<tr><td>{name}</td><td>{price}</td></tr>") + "</table>", PRODUCT) == PRODUCTS
    )


def test_a_cell_that_spans_rows_is_a_value_of_each():
    html = (
        "<table><tr><th>City</th><th>Name</th><th>Price</th></tr>"
        f'<tr><td rowspan="2">Leeds</td><td>{NAMES[0]}</td><td>{PRICES[0]}</td></tr>'
        f"<tr><td>{NAMES[1]}</td><td>{PRICES[1]}</td></tr>"
        f"<tr><td>York</td><td>{NAMES[2]}</td><td>{PRICES[2]}</td></tr></table>"
    )
    cities = ["Leeds", "Leeds", "York"]
    wanted = [product | {"city": city} for product, city in zip(PRODUCTS, cities, strict=False)]
    assert rows(html, PRODUCT | {"city": "category"}) == wanted


def test_a_total_under_a_table_is_no_record():
    body = each("<tr><td>{name}</td><td>2</td><td>{price}</td></tr>")
    assert rows(f'<table>{body}<tr><td colspan="3">Page 1 of 9</td></tr></table>', PRODUCT) == PRODUCTS
