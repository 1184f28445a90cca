"""python -m benchmarks.bandits: total cost when only the chosen cost is seen, over 20 seeds."""

import random
from functools import partial

import numpy as np
from river import bandit, proba

import hannan as hn
from benchmarks.timing import real_data

SEEDS, ROUNDS = range(20), 5000


def steady(seed):
    rng = np.random.default_rng(seed)
    return 1.0 * (rng.random((ROUNDS, 10)) < rng.permutation(np.linspace(0.2, 0.65, 10)))


def changing(seed):
    """The same arms, dealt anew every 1,000 rounds."""
    rng = np.random.default_rng(seed)
    means = [rng.permutation(np.linspace(0.2, 0.65, 10)) for _ in range(ROUNDS // 1000)]
    return 1.0 * (rng.random((ROUNDS, 10)) < np.repeat(means, 1000, axis=0))


def charged(table):
    """A blank costs its round's worst reading."""
    return np.where(np.isnan(table), np.nanmax(table, axis=1, keepdims=True), table)


def ours(rule, table, top, seed):
    """`auto` gets the raw numbers, and the others the same scaling as River."""
    shown = table if rule == "auto" else np.minimum(table / top, 1)
    picks = hn.replay(shown, rule=rule, seed=seed, feedback="chosen").decisions
    return charged(table)[np.arange(len(table)), list(picks)].sum()


def uniform(table, top, seed):
    return charged(table).mean(axis=1).sum()


def river(make, table, top, seed):
    """Rewards run from 1 for no cost to 0 for `top` or more. A Beta prior takes them as a coin."""
    policy, arms, total = make(seed=seed), list(range(table.shape[1])), 0.0
    coins = random.Random(seed + 1000) if isinstance(policy.reward_obj, proba.Beta) else None
    for row in charged(table).tolist():
        arm = policy.pull(arms)
        reward = 1 - min(row[arm] / top, 1)
        policy.update(arm, coins.random() < reward if coins else reward)
        total += row[arm]
    return total


def thompson(seed):
    return bandit.ThompsonSampling(proba.Beta(), seed=seed)


def settings(policy, name, *values):
    return [partial(river, partial(policy, **{name: value})) for value in values]


CONTENDERS = {
    **{f"`{rule}`": [partial(ours, rule)] for rule in ("auto", "tsallis", "exp3")},
    "uniform choice": [uniform],
    "River's Exp3": settings(bandit.Exp3, "gamma", 0.05, 0.15, 0.4),
    "River's UCB": settings(bandit.UCB, "delta", 0.1, 0.3, 1),
    "River's epsilon-greedy": settings(bandit.EpsilonGreedy, "epsilon", 0.03, 0.1),
    "River's Thompson sampling": [partial(river, thompson)],
}


def cases():
    """Each one's table for a seed, and the scalings to try."""
    if folder := real_data("choices"):
        hosts = np.genfromtxt(folder / "fastest_host.csv", delimiter=",", skip_header=1)[:, 1:]
        yield "31 hosts, ms", lambda seed: hosts, (300, 1000)
    yield "10 steady arms", steady, (1,)
    yield "10 changing arms", changing, (1,)


def best_mean(plays, table, tops):
    """Each peer is shown at the setting and scaling that turned out best for the case."""
    return min(
        np.mean([play(table(seed), top, seed) for seed in SEEDS]) for play in plays for top in tops
    )


def main():
    names, *rest = zip(*cases(), strict=True)
    costs = np.array([list(map(partial(best_mean, each), *rest)) for each in CONTENDERS.values()])
    ratios = (costs / costs.min(axis=0)).max(axis=1)
    print(f"| Rule | {' | '.join(names)} | Worst ratio to the winner |")
    print("|---" * (len(names) + 2) + "|")
    for name, row, ratio in zip(CONTENDERS, costs, ratios, strict=True):
        print(f"| {name} | {' | '.join(f'{cost:,.0f}' for cost in row)} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
