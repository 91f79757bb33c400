"""The published methods at their default settings, and a check of their papers' claims.

python -m benchmarks.published DATA
"""

import sys
from pathlib import Path
from statistics import mean

from benchmarks.matching.sets import public_sets
from pagefold import Pipeline
from pagefold.entities.evaluation import pair_scores

METHODS = ("pairwise", "sorted_neighbourhood", "scde")
PAPER_RECORDS = 2000
THRESHOLDS = (0.35, 0.45, 0.55, 0.65, 0.75, 0.85)


def scores(labelled, **match):
    """Precision, recall and F1."""
    config = {"fields": labelled.fields, "match": {"one_per_source": labelled.one_per_source} | match}
    with Pipeline(config) as pipeline:
        pipeline.feed(labelled.rows)
        found = {member.id: entity.id for entity in pipeline.entities() for member in entity.members}
    return pair_scores(found, {row["id"]: row["entity"] for row in labelled.rows})


def print_table(header, rows):
    rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    print(f"| Set | {' | '.join(header)} |\n{'|---' * (len(header) + 1)}|")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)
    print()


def claims(labelled):
    """Each method gets the threshold that gives it the best F1, as a paper's own experiment would."""
    sample = labelled.with_entities(PAPER_RECORDS)

    def best(settings):
        return max((scores(sample, **each) for each in settings), key=lambda figures: figures[2])

    neighbourhood = best({"method": "sorted_neighbourhood", "delta2": 1 - each} for each in THRESHOLDS)
    dynamic, fixed = (
        best({"method": "scde", "threshold": each, "dynamic_weights": dynamic} for each in THRESHOLDS)
        for dynamic in (True, False)
    )
    return neighbourhood[1], dynamic[0], fixed[0], dynamic[2], fixed[2]


if __name__ == "__main__":
    sets = list(public_sets(Path(sys.argv[1])))
    print_table(METHODS, {each.name: [scores(each, method=method)[2] for method in METHODS] for each in sets})
    header = ["neighbourhood recall", "dynamic precision", "fixed precision", "dynamic F1", "fixed F1"]
    print_table(header, {each.name: claims(each) for each in sets})
