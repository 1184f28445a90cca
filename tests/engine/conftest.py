import pytest


@pytest.fixture(params=["compiled", "plain"])
def either_way(request, monkeypatch):
    """Runs a test on machine code, then on the same source as plain Python."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1" if request.param == "plain" else "0")
