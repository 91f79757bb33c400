"""With two or three records there is nothing to learn from, and the answer must still be right."""

import pytest

from tests.matching.cases import CASES
from tests.matching.driver import Driver


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_a_tiny_input_is_grouped_as_a_person_would(case, step):
    driver = Driver(case.fields)
    numbers = driver.add(case.records[::step], batch=1)
    driver.settle()
    entities = case.entities[::step]
    wanted = [
        [n for n, entity in zip(numbers, entities, strict=True) if entity == one] for one in set(entities)
    ]
    assert driver.groups() == sorted(wanted)
