"""A short run of the random programs."""

from tests.adoption.programs import DIFFERS, outcomes_of
from tests.adoption.running import require_paddle
from tests.helpers import needs_both


@needs_both
def test_random_programs_give_torchs_answers():
    require_paddle()
    outcomes = outcomes_of(200)
    assert DIFFERS not in outcomes
    assert outcomes[None] >= 190, outcomes
