import pytest

from pagefold.schemas.config.loading import ConfigError, load_config, parse_config
from pagefold.schemas.errors import PagefoldError


def test_every_mistake_is_listed_with_its_key_and_what_is_allowed():
    table = {
        "fields": {"name": "titel", "mpn": {"type": "identifier", "lables": []}, "stock": 3, "tags": {}},
        "match": {"windw": 1, "window": "soon", "partition_by": "nmae"},
        "sites": {"shop.example": {"fields": {"name": {"xpth": "//h1"}}}},
    }
    with pytest.raises(ConfigError) as raised:
        parse_config(table)
    for mistake in (
        "fields.name.type: 'titel' is not allowed. Did you mean \"title\"? Allowed: title, organization",
        'fields.mpn.lables: unknown key. Did you mean "labels"?',
        "fields.stock.type: 3 is not allowed.",
        "fields.tags.type: missing",
        'match.windw: unknown key. Did you mean "window"?',
        'match.window: must be a number and a unit (s, m, h, d or w), such as "30d"',
        'match.partition_by: "nmae" is not in [fields]. Did you mean "name"?',
        'sites.shop.example.fields.name.xpth: unknown key. Did you mean "xpath"?',
    ):
        assert mistake in str(raised.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"[fields\n", "line 1"),
        ("[fields]".encode("utf-16"), "Save it as UTF-8"),
        ('[fields]\n名称 = "title"'.encode(), 'needs quotes: "名称"'),
    ],
)
def test_an_unreadable_config_names_the_file_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    if content:
        path.write_bytes(content)
    with pytest.raises(PagefoldError, match=f"mine.toml: .*{cause}"):
        load_config(path)


def test_a_config_saved_on_windows_loads(tmp_path):
    (tmp_path / "c.toml").write_bytes(
        '\ufeff[fields]\r\n"名称" = "title"\r\n[match]\r\nwindow = "2 H"\r\n'.encode()
    )
    config = load_config(tmp_path / "c.toml")
    assert (list(config.fields), config.match.window) == (["名称"], 7200)
