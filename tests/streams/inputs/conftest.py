import pytest

from pagefold.schemas.config.loading import parse_config
from pagefold.streams.inputs import read_batches


@pytest.fixture
def read(tmp_path, monkeypatch):
    """`read({"a.csv": b"…"})` saves the files in an empty folder, and returns the arrivals from them."""
    monkeypatch.chdir(tmp_path)

    def call(files, *inputs, **tables):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        config = parse_config({"fields": {"name": "title", "price": "price"}, **tables})
        return [arrival for batch in read_batches(inputs or files, config, 100) for arrival in batch]

    return call
