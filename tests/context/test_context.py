import copy
import datetime
import heapq
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hannan as hn

NAMES, COLUMNS = ["a", "b", "c"], ["size", "region", "when", "noise"]


def world(rounds, seed=0):
    """a suits small requests, b large ones, and c the region eu."""
    rng = np.random.default_rng(seed)
    size, region = rng.lognormal(5, 2, rounds), rng.choice(["eu", "us", "asia"], rounds)
    large, eu = size > np.exp(5), region == "eu"
    costs = np.column_stack([20 + 20 * large, 40 - 20 * large, 50 - 45 * eu])
    costs = costs + rng.normal(0, 3, costs.shape)
    when = np.datetime64("2027-01-01", "us") + rng.integers(10**12, size=rounds)
    noise = pl.Series(rng.random(rounds)).scatter(np.arange(0, rounds, 7), None)
    return pl.DataFrame(dict(zip(COLUMNS, (size, region, when, noise), strict=True))), costs


def learner(feedback, **settings):
    return hn.Learner(hn.Experts(NAMES), seed=1, feedback=feedback, **settings)


def play(learner, contexts, costs, feedback):
    picks = []
    for context, row in zip(contexts.to_dicts(), costs, strict=True):
        picks.append(pick := learner.decide(context=context))
        learner.update(row if feedback == "full" else row[NAMES.index(pick)])
    return picks


FEEDBACKS = pytest.mark.parametrize("feedback", ["full", "chosen"])


@FEEDBACKS
def test_context_nears_the_best_of_each_round_and_names_what_mattered(feedback):
    contexts, costs = world(3000)
    table = pl.DataFrame(costs, NAMES).hstack(contexts)
    result = hn.replay(table, context=COLUMNS, feedback=feedback, seed=1)
    assert result.costs[1500:].mean() < 1.15 * costs[1500:].min(axis=1).mean()
    assert result.cost_without_context == hn.replay(costs, feedback=feedback, seed=1).total_cost
    assert result.cost_without_context > 1.5 * result.total_cost
    assert {name for name, share in result.context.items() if share > 0.05} == {"size", "region"}
    assert result.next_for({"size": 1, "region": "us"}) == "a"
    assert result.next_for({"size": 1, "region": " EU"}) == "c"
    assert result.next_for({"size": 1e9, "region": "never seen"}) in ("b", "c")


@FEEDBACKS
def test_steps_a_saved_state_and_a_replay_agree(feedback, tmp_path):
    contexts, costs = world(5000)
    stepped = learner(feedback)
    picks = play(stepped, contexts[:100], costs[:100], feedback)
    stepped.save(tmp_path / "state")
    picks += play(hn.load(tmp_path / "state"), contexts[100:], costs[100:], feedback)
    space = hn.Experts(NAMES)
    assert picks == hn.replay(costs, space, context=contexts, feedback=feedback, seed=1).decisions


@FEEDBACKS
def test_no_decision_depends_on_later_rounds_or_on_units(feedback):
    def decisions(costs, contexts):
        return hn.replay(costs, context=contexts, feedback=feedback, seed=1).decisions

    contexts, costs = world(600)
    found, changed = decisions(costs, contexts), costs.copy()
    changed[300:] = changed[300:, ::-1]
    assert decisions(changed, contexts)[:301] == found[:301]
    assert decisions(changed, contexts) != found
    assert decisions(costs * 2.0**60, contexts.with_columns(pl.col("size").log())) == found


@FEEDBACKS
def test_a_useless_context_costs_little(feedback):
    contexts, costs = world(3000)[0], world(3000, seed=1)[1]
    result = hn.replay(costs, context=contexts, feedback=feedback, seed=1)
    assert result.total_cost < 1.02 * result.cost_without_context
    assert not any(result.context.values())


@FEEDBACKS
@pytest.mark.parametrize("trouble", ["swap", "absurd first", "absurd later"])
def test_it_recovers(feedback, trouble):
    contexts, costs = world(4000)
    if trouble == "swap":
        costs[1500:] = costs[1500:, ::-1]
    else:
        costs[0 if trouble == "absurd first" else 1500] = [1e12, 2e12, 3e12]
    result = hn.replay(costs, context=contexts, feedback=feedback, seed=1)
    assert result.costs[3000:].mean() < 1.25 * costs[3000:].min(axis=1).mean()


@FEEDBACKS
def test_a_blank_context_gets_what_is_best_on_average(feedback):
    rng = np.random.default_rng(0)
    flag, blank = rng.random(4000) < 0.5, rng.random(4000) < 0.3
    costs = np.where(flag[:, None], [10, 50], [200, 50]) * rng.lognormal(0, 0.05, (4000, 2))
    context = {"flag": np.where(blank, np.nan, flag)}
    result = hn.replay(costs, context=context, feedback=feedback, seed=1)
    assert result.costs[blank].mean() < 55
    assert result.next == 1


def test_a_dear_option_is_found_once_it_is_the_cheapest():
    """No cost that is paid gives the change away."""
    rng = np.random.default_rng(0)
    flag = rng.integers(2, size=8000)
    costs = np.array([[10.0, 30, 40], [30, 10, 40]])[flag] * rng.lognormal(0, 0.02, (8000, 3))
    costs[2000:, 2] /= 10
    result = hn.replay(costs, context={"flag": flag}, feedback="chosen", seed=1)
    assert result.costs[1000:2000].mean() < 10.5
    assert result.costs[4000:].mean() < 4.5


@FEEDBACKS
def test_a_first_context_finds_a_learner_with_a_past_and_open_tickets(feedback, tmp_path):
    contexts, costs = world(1500)
    live, waiting, paid = learner(feedback), [], []
    for at, (context, row) in enumerate(zip(contexts.to_dicts(), costs, strict=True)):
        if at < 120:
            del context["region"]
        ticket = live.ask(context=None if at < 100 else context)
        paid.append(row[NAMES.index(ticket.action)])
        waiting.append((ticket, row if feedback == "full" else paid[-1]))
        if at > 4:
            live.tell(*waiting.pop(0))
        if at in (100, 120):
            live.save(tmp_path / "state")
            live = hn.load(tmp_path / "state")
    summary = live.summary()
    assert summary.total_cost == pytest.approx(sum(paid[:-5]))
    assert np.mean(paid[1000:]) < 1.25 * costs[1000:].min(axis=1).mean()
    if feedback == "full":
        assert summary.expected_cost - summary.best_cost <= summary.bound


def test_the_bound_holds_against_a_context_that_betrays():
    flag = np.random.default_rng(0).integers(2, size=4000)
    costs = np.eye(3)[flag ^ (np.arange(4000) // 40 % 2)] + [0, 0, 0.3]
    result = hn.replay(costs, context={"flag": flag}, seed=1)
    assert result.expected_cost - result.best_cost <= result.theorem_bound < 400
    assert costs[np.arange(4000), 1 - flag].sum() - result.best_cost > result.theorem_bound


@FEEDBACKS
def test_options_close_join_and_leave(feedback):
    live, eu = learner(feedback), {"size": 1, "region": "eu"}
    play(live, *world(800), feedback)
    assert live.decide(context=eu) == "c"
    assert live.decide(["c"], context=eu) == "a"
    live.update([20, 40, 5] if feedback == "full" else 20)
    live.remove("b")
    live.add("d")
    picks = []
    for at in range(1500):
        costs = {"a": 20, "c": 5 if at % 2 else 50, "d": 30 if at % 2 else 2}
        picks.append(live.decide(context={"size": 1, "region": "eu" if at % 2 else "us"}))
        live.update(costs if feedback == "full" else costs[picks[-1]])
    assert picks[-200::2].count("d") > 90
    assert picks[-199::2].count("c") > 90


def test_an_option_that_fails_in_one_context_serves_the_other():
    live, rng, picks = learner("chosen"), np.random.default_rng(0), {True: [], False: []}
    for large in (rng.random(3000) < 0.5).tolist():
        ticket = live.ask(context={"large": large})
        picks[large].append(ticket.action)
        cost = {"a": 10, "b": 20, "c": 40}[ticket.action] + rng.normal()
        live.tell(ticket, None if large and ticket.action == "a" else cost)
    assert picks[True][-500:].count("a") < 15
    assert picks[False][-500:].count("a") > 400


def test_a_copy_learns_late_rounds_as_its_original_does():
    def total(live):
        tickets = [live.ask()]
        for row in world(100)[1]:
            tickets.append(live.ask())
            live.tell(tickets.pop(0), row)
        return live.summary().total_cost

    assert total(copy.deepcopy(learner("full"))) == total(learner("full"))


def test_a_ticket_has_its_true_probability():
    live = learner("chosen")
    play(live, *world(200), "chosen")
    twins, context = copy.deepcopy(live), {"size": 150, "region": "us"}
    total, counts = {}, dict.fromkeys(NAMES, 0)
    for _ in range(20_000):
        ticket = twins.ask(context=context)
        twins.cancel(ticket)
        counts[ticket.action] += 1
        total[ticket.action] = ticket.probability
    assert sum(total.values()) == pytest.approx(1)
    assert all(abs(counts[n] - 20_000 * p) < 4 * (20_000 * p) ** 0.5 for n, p in total.items())


def test_it_does_not_herd_on_servers_that_queue():
    """Each server works on one request at a time, and is quick on its own kind."""

    def latency(pick, hear):
        rng, free_at, answers, waits = np.random.default_rng(0), [0.0] * 3, [], []
        for now in rng.exponential(0.6, 6000).cumsum().tolist():
            while answers and answers[0][0] <= now:
                hear(*heapq.heappop(answers)[2:])
            kind = int(rng.choice(3, p=[0.7, 0.2, 0.1]))
            at, ticket = pick(kind, [sum(each[1] == i for each in answers) for i in range(3)])
            free_at[at] = max(free_at[at], now) + rng.exponential(0.85 if at == kind else 1.7)
            waits.append(free_at[at] - now)
            heapq.heappush(answers, (free_at[at], at, ticket, waits[-1]))
        return np.mean(waits[2000:])

    def by_context(kind, _):
        ticket = live.ask(context={"kind": str(kind)})
        return NAMES.index(ticket.action), ticket

    live = learner("chosen")
    ours = latency(by_context, live.tell)
    assert ours < 1.05 * latency(lambda _, open: (np.argmin(open), 0), lambda *_: None)
    assert latency(lambda kind, _: (kind, 0), lambda *_: None) > 3 * ours


def test_observe_starts_a_learner_from_rows():
    (contexts, costs), live = world(1000), learner("chosen")
    for at, context in enumerate(contexts.to_dicts()):
        live.observe(NAMES[at % 3], costs[at, at % 3], context=context)
    assert live.decide(context={"size": 1e6, "region": "us"}) == "b"
    assert live.decide(context={"size": 1e6, "region": "eu"}) == "c"


@pytest.mark.parametrize(
    ("context", "cost", "message"),
    [
        ({"size": "big"}, 1.0, "has held numbers"),
        ({"new": 1, "region": 7}, 1.0, "has held text"),
        ({"when": "noon"}, 1.0, "has held times"),
        ({"size": [1]}, 1.0, "is a list"),
        ("eu", 1.0, "is a mapping"),
        (dict.fromkeys(range(1001), 1), 1.0, "at most 1,000 columns"),
        ({"new": 1}, "dear", "dear"),
    ],
)
def test_a_refusal_changes_nothing(context, cost, message, tmp_path):
    live = learner("chosen")
    play(live, *world(40), "chosen")
    live.decide()
    live.save(tmp_path / "before")
    with pytest.raises(hn.InputError, match=message):
        live.update(cost, context=context)
    live.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


@pytest.mark.parametrize(
    ("space", "rule", "message"),
    [
        (hn.Experts(2), "hedge", "Only auto"),
        (hn.Trees(3), "auto", "no context"),
        (hn.Experts(20_001), "auto", "at most 20,000"),
    ],
)
def test_what_takes_no_context_says_so(space, rule, message):
    with pytest.raises(hn.InputError, match=message):
        hn.Learner(space, rule).decide(context={"size": 1})


def test_a_state_is_bounded_and_holds_no_text(tmp_path):
    live, sizes = learner("chosen"), []
    for _ in range(2):
        for at in range(6000):
            live.tell(live.ask(context={"user": f"secret-{at}", "n": at}), float(at % 7))
        live.save(tmp_path / "state")
        with zipfile.ZipFile(tmp_path / "state") as archive:
            held = b"".join(map(archive.read, archive.namelist()))
        sizes.append(len(held))
    assert sizes[0] == sizes[1]
    assert b"secret" not in held


def test_times_go_by_their_own_clock_however_they_are_given():
    zone = datetime.timezone(datetime.timedelta(hours=9))
    times = pd.date_range("2027-01-01", periods=1000, freq="37min", tz=zone)
    costs = np.column_stack([times.hour < 12, times.hour >= 12]).astype(float)
    spellings = times, times.tz_localize(None), [each.isoformat() for each in times]
    results = [hn.replay(costs, context={"at": each}, seed=1) for each in spellings]
    assert results[0].decisions == results[1].decisions == results[2].decisions
    for morning in "2027-06-01T08:00", times[14], datetime.time(8), np.datetime64("2027-06-01T08"):
        assert results[0].next_for({"at": morning}) == 1


def test_contexts_follow_their_rows_through_sorting_and_long_tables():
    contexts, costs = world(300)
    wide = pl.DataFrame(costs, NAMES).with_columns(
        time=pl.date_range(pl.date(2026, 1, 1), pl.date(2026, 10, 27)), size=contexts["size"]
    )
    expected = hn.replay(wide, context="size", seed=1).decisions
    mixed = wide.sample(fraction=1, shuffle=True, seed=0)
    assert hn.replay(mixed, context="size", seed=1).decisions == expected
    assert hn.replay(mixed.drop("size"), context=mixed["size"], seed=1).decisions == expected
    long = wide.unpivot(NAMES, index=["time", "size"])
    assert hn.replay(long, context=["size"], seed=1).decisions == expected


@FEEDBACKS
def test_top_k_and_an_oracle_use_the_context(feedback, uncompiled):
    rng = np.random.default_rng(0)
    flag = rng.integers(2, size=250)
    costs = np.array([[1, 1, 5, 5], [5, 5, 1, 1]])[flag] + rng.random((250, 4))

    def cheapest_two(weights):
        return np.argsort(np.argsort(weights)) < 2

    for space in hn.TopK(4, 2), hn.Custom(4, cheapest_two, diameter=4):
        result = hn.replay(costs, space, context={"flag": flag}, feedback=feedback, seed=1)
        assert result.costs[-50:].mean() < 4.5  # any fixed pair pays 7
