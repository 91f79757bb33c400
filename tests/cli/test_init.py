import tomllib

from tests.support.command import json_lines, write_json_lines
from tests.support.lists import CARD, NAMES, PROSE, each

PEOPLE = (
    "Name,Phone,Zip,Date of birth\nMary Cole,0113 555 0101,LS1 4AP,1861-02-01\nJohn Ash,,YO1 7HH,1870-11-30\n"
)


def saved(tmp_path):
    return tomllib.loads((tmp_path / "pagefold.toml").read_text(encoding="utf-8"))


def people(tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE, encoding="utf-8")
    return tmp_path / "people.csv"


def test_a_table_gives_a_typed_config_that_run_accepts(pagefold, tmp_path):
    printed = pagefold("init", people(tmp_path)).stdout
    assert tomllib.loads(printed) == saved(tmp_path)
    assert saved(tmp_path)["fields"] == {
        "name": "person",
        "phone": "phone",
        "zip": "identifier",
        "date_of_birth": "date",
    }
    entities = json_lines(pagefold("run", "people.csv").stdout)
    assert {entity["fields"]["name"] for entity in entities} == {"Mary Cole", "John Ash"}


def test_a_list_page_gives_a_config_that_run_accepts(pagefold, tmp_path):
    write_json_lines(tmp_path / "pages.jsonl", [{"url": "https://shop.example/", "html": each(CARD)}])
    pagefold("init", "pages.jsonl")
    assert saved(tmp_path)["fields"] == {"name": "title", "price": "price", "url": "url"}
    assert {entity["fields"]["name"] for entity in json_lines(pagefold("run", "pages.jsonl").stdout)} == set(
        NAMES
    )


def test_detail_pages_give_their_labelled_fields(pagefold, tmp_path):
    page = "<h1>{0} Ltd</h1><p>Phone: <b>0571-5555 010{1}</b></p><p>地址：<b>杭州市西湖区文三路{1}号</b></p>"
    events = [
        {"url": f"https://firms.example/{n}", "html": page.format(name, n)} for n, name in enumerate(NAMES)
    ]
    pagefold("init", write_json_lines(tmp_path / "pages.jsonl", events))
    assert saved(tmp_path)["fields"] == {"name": "organization", "phone": "phone", "address": "address"}


def test_columns_that_sources_name_differently_become_one_field(pagefold, tmp_path):
    events = [
        {"source": "a", "id": 1, "name": "Oak Stool", "price": "49.00"},
        {"source": "b", "id": 1, "title": "Oak Stool", "offers": [{"price": 49}], "note": PROSE},
    ]
    pagefold("init", write_json_lines(tmp_path / "records.jsonl", events))
    assert saved(tmp_path)["fields"] == {"name": "title", "price": "price", "note": "text"}
    assert saved(tmp_path)["input"]["columns"] == {
        "name": ["name", "title"],
        "price": ["price", "offers.price"],
    }
    (entity,) = json_lines(pagefold("run", "records.jsonl").stdout)
    assert len(entity["members"]) == 2


def test_the_last_character_of_a_chinese_column_does_not_decide_types(pagefold, tmp_path):
    events = [{"name": "大数据开发工程师", "店铺别名": "青禾信息科技有限公司", "薪资": "面议"}]
    pagefold("init", write_json_lines(tmp_path / "jobs.jsonl", events))
    assert saved(tmp_path)["fields"] == {"name": "title", "店铺别名": "organization", "薪资": "text"}


def test_odd_names_and_values_stay_text_in_the_config(pagefold, tmp_path):
    events = [
        {
            'a "b"\n[match]': 'x\n[fields]\x1b\x7f"',
            "名称": "青禾茶壶",
            "": "y",
            "row_id": "7",
            "a.b": "z",
            "A b": "w",
        }
    ]
    printed = pagefold("init", write_json_lines(tmp_path / "records.jsonl", events)).stdout
    assert "\x1b" not in printed
    assert "row_id" not in saved(tmp_path)["fields"]
    (entity,) = json_lines(pagefold("run", "records.jsonl").stdout)
    assert entity["fields"]["名称"] == "青禾茶壶"


def test_a_field_that_both_records_and_pages_have_is_proposed_once(pagefold, tmp_path):
    card = CARD.replace("</div>", "<p>Workshop phone: 0113 555 010{n}</p></div>")
    events = [{"url": "https://shop.example/", "html": each(card)}, {"workshop_phone": "0113 555 0109"}]
    pagefold("init", write_json_lines(tmp_path / "events.jsonl", events))
    assert saved(tmp_path)["fields"]["workshop_phone"] == "phone"


def test_a_table_after_many_pages_is_sampled_too(pagefold, tmp_path):
    pages = [{"url": f"https://shop{n}.example/", "html": "<p>"} for n in range(201)]
    pagefold("init", write_json_lines(tmp_path / "pages.jsonl", pages), people(tmp_path))
    assert "date_of_birth" in saved(tmp_path)["fields"]


def test_an_existing_config_is_replaced_only_when_asked(pagefold, tmp_path):
    assert "--force" in pagefold("init", people(tmp_path), config="# mine", exit_code=1).stderr
    assert "[fields]" in pagefold("init", "people.csv", "--config", "-").stdout
    assert (tmp_path / "pagefold.toml").read_text() == "# mine"
    pagefold("init", "people.csv", "--force")
    assert "name" in saved(tmp_path)["fields"]


def test_a_sample_without_fields_writes_nothing_and_says_why(pagefold, tmp_path):
    result = pagefold(
        "init", "-", stdin='not JSON\n{"url": "https://a.example/", "html": "<p>"}\n', exit_code=1
    )
    assert "refused stdin:1" in result.stderr
    assert "found no field" in result.stderr
    assert not (tmp_path / "pagefold.toml").exists()


def test_a_missing_folder_for_the_config_is_named(pagefold, tmp_path):
    assert (
        "no/such.toml" in pagefold("init", people(tmp_path), "--config", "no/such.toml", exit_code=1).stderr
    )
