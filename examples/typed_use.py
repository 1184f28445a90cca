"""A type checker knows each action's type from its space."""

from typing import assert_type

import hannan as hn

hosts = hn.Learner(hn.Experts(["eu", "us"]), hn.rules.Hedge(eta=0.1))
hosts.update({"eu": 31, "us": 88})
assert_type(hosts.decide(), str)
assert_type(hosts.ask().action, str)
assert_type(hosts.summary().regret, float)
assert_type(hn.Learner(hn.Experts(3)).decide(), int)
assert_type(hn.Learner(hn.TopK(["eu", "us", "asia"], 2)).decide(), tuple[str, ...])

roads = hn.Paths([("home", "bridge"), ("bridge", "work"), ("home", "work")], "home", "work")
assert_type(hn.replay([[5, 9, 20]], roads).next, hn.Route)
assert_type(hn.replay(["b", "a"], hn.Trees(["a", "b"])).best, hn.SearchTree)
assert_type(hn.Learner(hn.Rankings(["a", "b"])).decide(), tuple[str, ...])

assert_type(hn.Combiner(["gam", "ar"]).predict([10.0, 14.0]), float)
