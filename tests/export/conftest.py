import pytest
import sqlalchemy

from tests.support.command import write_json_lines

CONFIG = """
[fields]
name = "title"
mpn = "identifier"
price = "price"
released = "date"
"weight (kg)" = "number"
tags = "category"
"""


@pytest.fixture
def store(pagefold, tmp_path):
    """`store(record, …)` runs them into the store state.db."""
    return lambda *records: pagefold(
        "run", write_json_lines(tmp_path / "in.jsonl", records), "--state", "state.db", config=CONFIG
    )


class Database:
    def __init__(self, url):
        self.url = url
        self._engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)

    def run(self, statement):
        with self._engine.begin() as connection:
            result = connection.execute(sqlalchemy.text(statement))
            return list(map(tuple, result)) if result.returns_rows else None


@pytest.fixture
def postgres(postgres_server, prefix):
    return Database(postgres_server.create_database(prefix))


@pytest.fixture
def sqlite(tmp_path):
    return Database(f"sqlite:///{tmp_path}/out.db")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)
