import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.entities.decisions import Decisions
from pagefold.entities.ledger import Ledger
from pagefold.schemas.errors import RefusedError
from pagefold.store import open_store
from tests.support.consumer import decide


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.permutations("abcdefg"), st.sampled_from(["same", "same", "different", "undo"])))
)
def test_a_decision_is_refused_just_when_it_would_join_what_was_called_different(said):
    decisions, standing = Decisions(Ledger(open_store(None), 0)), {}

    def joined(start, verdicts):
        found = {start}
        for _ in verdicts:
            found |= {
                end
                for pair, verdict in verdicts.items()
                if verdict == "same" and pair & found
                for end in pair
            }
        return found

    for (left, right, *_), verdict in said:
        after = standing | {frozenset((left, right)): verdict}
        stated = [*standing.items(), *after.items()]
        sames = {pair: "same" for pair, each in stated if each == "same"}
        if verdict != "undo" and any(
            each == "different" and pair <= joined(min(pair), sames) for pair, each in stated
        ):
            with pytest.raises(RefusedError, match="contradicts"):
                decisions.record(decide(left, right, verdict))
        else:
            decisions.record(decide(left, right, verdict))
            standing = after
