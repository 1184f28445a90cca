import pytest

from tests.rules import playing


@pytest.fixture(params=["steps", "replay"])
def play(request):
    return getattr(playing, f"by_{request.param}")


@pytest.fixture(params=["steps", "replay"])
def chances(request):
    return getattr(playing, f"chances_by_{request.param}")
