"""Runs the main job on the example pages, and shows what merged. The same as:

pagefold run examples/demo/pages --config examples/demo/pagefold.toml
"""

from pathlib import Path

from pagefold import Pipeline, Price

HERE = Path(__file__).parent


def shown(value):
    return f"{value.amount:,.2f} {value.currency or ''}" if isinstance(value, Price) else str(value)


print((HERE / "pagefold.toml").read_text(encoding="utf-8"))
with Pipeline(HERE / "pagefold.toml") as pipeline:
    pipeline.feed_files(HERE / "pages")
    entities = sorted(pipeline.entities(), key=lambda entity: -entity.member_count)
    for entity in entities:
        if entity.member_count > 1:
            print(f"{entity.id}: {' | '.join(map(shown, entity.fields.values()))}")
            for record in pipeline.records(entity.id):
                print(f"    {record.source:24} {' | '.join(map(shown, record.values.values()))}")
print(f"\n{sum(entity.member_count for entity in entities)} records became {len(entities)} entities.")
