import pytest

from tests.support.services.postgres_server import PASSWORD

HOSTILE = "Robert'); DROP TABLE entities; -- :name %s 茶"
STOOL = {"id": "1", "source": "a", "name": "Oak Stool OS-4471", "mpn": "OS-4471", "price": "$49.50"}
TWIN = STOOL | {"source": "b"}
KETTLE = {"id": "2", "source": "a", "name": "Steel Kettle", "mpn": "SK-9", "tags": ["steel", "kitchen"]}

TEMPLATE = """
setup = [
    "CREATE TABLE IF NOT EXISTS products (id TEXT PRIMARY KEY, title TEXT, kilos REAL, since DATE)",
    "CREATE TABLE IF NOT EXISTS offers (product TEXT, shop TEXT)",
    "CREATE TABLE IF NOT EXISTS tags (product TEXT, tag TEXT)",
]
entity = [
    "INSERT INTO products VALUES (:entity_id, :name, :weight__kg_, :released) ON CONFLICT DO NOTHING",
    "DELETE FROM offers WHERE product = :entity_id",
]
member = "INSERT INTO offers VALUES (:entity_id, :source)"
value = "INSERT INTO tags SELECT :entity_id, :value WHERE :field = 'tags'"
delete = "DELETE FROM products WHERE id = :entity_id"
ids = "SELECT id FROM products"
"""


def withdrawn(record):
    return {"id": record["id"], "source": record["source"], "deleted": True}


@pytest.fixture
def export(pagefold, tmp_path):
    def call(url, *arguments, template=None, **expected):
        if template:
            (tmp_path / "sql.toml").write_text(template)
            arguments += ("--template", "sql.toml")
        return pagefold("export", "--state", "state.db", "--to", url, *arguments, **expected)

    return call


def test_tables_are_made_from_the_declared_fields(store, export, database):
    store(
        STOOL | {"released": "24 March 2021", "weight (kg)": "2,5"}, TWIN, KETTLE | {"released": "June 2020"}
    )
    export(database.url)
    columns = (
        'member_count, price, price_currency, CAST(released AS TEXT), released_text, "weight (kg)", tags'
    )
    assert database.run(f"SELECT {columns} FROM entities ORDER BY name") == [
        (2, 49.5, "USD", "2021-03-24", None, 2.5, None),
        (1, None, None, None, "2020-06", None, "steel | kitchen"),
    ]
    members = (
        "SELECT mpn, source, record_id FROM entities JOIN entities_members USING (entity_id) ORDER BY 1, 2"
    )
    assert database.run(members) == [("OS-4471", "a", "1"), ("OS-4471", "b", "1"), ("SK-9", "a", "2")]
    values = database.run("SELECT field, value FROM entities_values ORDER BY position")
    assert values == [("tags", "steel"), ("tags", "kitchen")]


def test_a_second_export_updates_and_deletes_and_keeps_the_users_column(store, export, database):
    store(STOOL, TWIN, KETTLE)
    export(database.url)
    database.run("ALTER TABLE entities ADD note TEXT DEFAULT 'new'")
    database.run("UPDATE entities SET note = 'checked'")
    store(STOOL | {"price": "$39"}, withdrawn(TWIN), withdrawn(KETTLE))
    assert "written: 1, deleted: 1" in export(database.url).stderr
    assert database.run("SELECT price, note FROM entities") == [(39, "checked")]
    assert database.run("SELECT source FROM entities_members") == [("a",)]
    assert database.run("SELECT * FROM entities_values") == []


def test_a_new_field_gets_its_column(store, export, database):
    store(STOOL | {"weight (kg)": 2})
    export(database.url, "--table", "100% stock")
    database.run('ALTER TABLE "100% stock" DROP COLUMN "weight (kg)"')
    export(database.url, "--table", "100% stock")
    assert database.run('SELECT "weight (kg)" FROM "100% stock"') == [(2,)]


def test_a_table_that_is_not_ours_is_left_alone(store, export, database):
    store(STOOL)
    database.run("CREATE TABLE entities (id INTEGER)")
    assert "pagefold did not make it" in export(database.url, exit_code=1).stderr
    assert database.run("SELECT id FROM entities") == []


def test_a_template_fills_the_users_tables_with_bound_values(store, export, database):
    store(STOOL, TWIN, KETTLE | {"name": HOSTILE, "weight (kg)": 1.5, "released": "2021-03-24"})
    export(database.url, template=TEMPLATE)
    found = database.run("SELECT title, kilos, CAST(since AS TEXT) FROM products ORDER BY 1")
    assert found == [(STOOL["name"], None, None), (HOSTILE, 1.5, "2021-03-24")]
    assert database.run("SELECT shop FROM offers ORDER BY 1") == [("a",), ("a",), ("b",)]
    assert database.run("SELECT tag FROM tags ORDER BY 1") == [("kitchen",), ("steel",)]

    database.run("INSERT INTO products (id, title) VALUES ('mine', 'Typed in')")
    store(withdrawn(KETTLE))
    export(database.url, template=TEMPLATE)
    assert database.run("SELECT title FROM products ORDER BY 1") == [(STOOL["name"],), ("Typed in",)]


def test_a_failing_statement_is_quoted_and_changes_nothing(store, export, database):
    store(STOOL)
    database.run("CREATE TABLE products (id TEXT)")
    template = 'entity = ["INSERT INTO products VALUES (:entity_id)", "INSERT INTO nowhere VALUES (:name)"]'
    assert "in: INSERT INTO nowhere" in export(database.url, template=template, exit_code=1).stderr
    assert database.run("SELECT * FROM products") == []


def test_a_templates_mistakes_are_listed_together(store, export, sqlite):
    store(STOOL)
    template = 'entity = "INSERT INTO t VALUES (:nmae)"\nmembers = "x"\nvalue = 3'
    message = export(sqlite.url, "--follow", template=template, exit_code=1).stderr
    for part in ('Did you mean "name"?', 'Did you mean "member"?', "value: must be", "both delete, and ids"):
        assert part in message


def test_the_password_may_come_from_the_environment(store, export, postgres, monkeypatch):
    store(STOOL)
    monkeypatch.setenv("PAGEFOLD_DATABASE_PASSWORD", PASSWORD)
    export(postgres.url.replace(f":{PASSWORD}", "").replace("postgresql:", "postgres:"))
    assert postgres.run("SELECT count(*) FROM entities") == [(1,)]


@pytest.mark.parametrize("spoil", [(PASSWORD, PASSWORD + "x"), (PASSWORD, f"x@{PASSWORD}"), ("://", "//")])
def test_no_error_shows_the_password(store, export, postgres, spoil):
    store(STOOL)
    assert PASSWORD not in export(postgres.url.replace(*spoil), exit_code=1).stderr
