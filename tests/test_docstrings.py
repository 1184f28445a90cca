"""Every public call documents its parameters, result and refusals, and has an example."""

import dataclasses
import inspect
import re

import pytest
from docstring_parser import Style, parse

from docs.reference import PUBLIC, members
from hannan import InputError

# Users get these from a call, or subclass them, and never construct them.
NOT_CALLED = """Arena Claim Coins Combination Evaluation Experiment Finding ForecastSummary Game
Maxima Recovery Result Route SearchTree Sheet Space Standing Summary Thought Ticket Trace""".split()  # noqa: SIM905
RESULTS = {
    name: each
    for name, each in PUBLIC.items()
    if each.__name__ in NOT_CALLED and ".adversaries." not in name
}
METHODS = {
    f"{name}.{method}": member
    for name, each in PUBLIC.items()
    if inspect.isclass(each)
    for method, member in members(each).items()
    if callable(member)
}
CALLS = {name: each for name, each in (PUBLIC | METHODS).items() if name not in RESULTS}
# Only a subclass has these, so the class holds their example.
SHOWN_BY_CLASS = "hannan.lab.Adversary.", "hannan.lab.Strategy."


def faults(call):
    text = inspect.cleandoc(call.__doc__ or "")
    doc = parse(text, Style.NUMPYDOC)
    function = call.__init__ if inspect.isclass(call) else inspect.unwrap(call)
    signature = inspect.signature(function) if inspect.isfunction(function) else inspect.Signature()
    taken = set(signature.parameters) - {"self", "cls"}
    entries = [each for each in doc.params if each.args[0] == "param" and each.description]
    described = {name for each in entries for name in re.findall(r"\w+", each.arg_name)}
    found = [f"omits {name}" for name in sorted(taken - described)]
    found += [f"has no parameter {name}" for name in sorted(described - taken)]
    if signature.return_annotation not in (None, signature.empty) and not doc.many_returns:
        found.append("omits what it returns")
    if dataclasses.is_dataclass(call):
        function = vars(call).get("__post_init__")
    source = inspect.getsource(function) if inspect.isfunction(function) else ""
    if re.search(r"raise InputError|check_number\(|\.require\(", source) and not doc.raises:
        found.append("omits what it raises")
    return found + ["has no example"] * (">>>" not in text)


@pytest.mark.parametrize("name", CALLS)
def test_a_public_call_is_documented(name):
    assert faults(CALLS[name]) == ["has no example"] * name.startswith(SHOWN_BY_CLASS)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_says_what_it_is(name):
    # With no docstring, a dataclass is given its own signature as one.
    assert not (RESULTS[name].__doc__ or "(").removeprefix(RESULTS[name].__name__).startswith("(")


def test_a_stale_docstring_fails():
    def call(table, seed=None) -> int:
        """Do it.

        Parameters
        ----------
        table, rate
            The input.
        """
        raise InputError("No.")

    assert faults(call) == [
        "omits seed",
        "has no parameter rate",
        "omits what it returns",
        "omits what it raises",
        "has no example",
    ]


def test_help_shows_the_parameters_of_a_space():
    assert list(inspect.signature(PUBLIC["hannan.TopK"]).parameters) == ["names", "k"]
