import pytest

from examples.balance_requests import TROUBLES, trial


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_server_that_goes_bad_soon_gets_under_a_twentieth_of_the_requests(trouble):
    favourite, (*_, after) = trial(trouble)
    assert after[favourite] < 0.05 * after.total()
