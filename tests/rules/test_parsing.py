import pytest

import hannan as hn
from hannan.rules import RULES, Auto, FixedShare, Ftpl, Hedge, LazyFtpl, Leader, parse
from tests.rules.playing import S


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("frequency-count", Leader()),
        ("pfc", Ftpl()),
        ("pfc:epsilon=0.5", Ftpl(epsilon=0.5)),
        ("ftpl:epsilon=0.1,redraw=true", Ftpl(epsilon=0.1, redraw=True)),
        (" FTPL : noise = Gumbel , redraw=no, ", Ftpl(noise="gumbel")),
        ("lazy_ftpl", LazyFtpl()),
        ("hedge:horizon=1e6", Hedge(horizon=1_000_000)),
        ("fixed-share:m=3,alpha=0", FixedShare(m=3, alpha=0)),
        ("auto:sticky=true", Auto(sticky=True)),
        *((rule.name, rule()) for rule in RULES),
    ],
)
def test_text_and_rule_stand_for_each_other(text, rule):
    assert parse(text) == rule
    assert parse(str(rule)) == rule


@pytest.mark.parametrize(
    ("alias", "name", "cost"),
    [("frequency-count", "leader", 4), ("pfc:epsilon=0.5", "ftpl:epsilon=0.5", 8 / 3)],
)
def test_an_alias_runs_under_the_rules_own_name(play, alias, name, cost):
    run = play(S, alias)
    assert (run.rule, run.expected_cost) == (name, pytest.approx(cost))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hegde", "no rule 'hegde'.*auto, leader, ftpl"),
        ("", "no rule ''"),
        (Hedge, "A rule is text"),
        (None, "A rule is text"),
        ("hedge:epsilon=1", "no parameter 'epsilon'.*eta"),
        ("leader:eta=1", "takes batch"),
        ("splay:eta=1", "takes none"),
        ("hedge:eta=1,eta=2", "eta of hedge is given twice"),
        ("hedge:eta", "eta of hedge must be a number"),
        ("hedge:eta=fast", "must be a number, not 'fast'"),
        ("hedge:eta=0", "above 0"),
        ("hedge:eta=nan", "not nan"),
        ("hedge:eta=inf", "not inf"),
        ("hedge:horizon=2.5", "whole number"),
        ("hedge:horizon=0", "at least 1"),
        ("ftpl:redraw=maybe", "true or false"),
        ("ftpl:noise=laplace", "geometric, exponential, gumbel, uniform"),
        ("ftpl:epsilon=1.5", "at most 1, not 1.5"),
        ("lazy-ftpl:epsilon=-1", "above 0"),
        ("fixed-share:alpha=2", "at most 1"),
        ("fixed-share:m=-1", "at least 0"),
    ],
)
def test_a_bad_rule_is_refused_with_the_reason(text, message):
    with pytest.raises(hn.InputError, match=message):
        hn.Learner(hn.Experts(2), text)
