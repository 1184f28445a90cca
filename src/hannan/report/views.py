"""All that a report shows differently from one space to another. A new space needs nothing here."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from hannan.engine.arrays import Floats
from hannan.errors import listing
from hannan.report.blocks import Bars, Block, Table
from hannan.report.drawings import draw_routes, draw_tree
from hannan.report.records import Readings, ReplayRecord
from hannan.report.text import counted, percent, rounded, rounder
from hannan.spaces import Custom, Experts, Paths, Rankings, Space, TopK, Trees
from hannan.spaces.arrangements import Arrangements

MOST_LISTED, RECENT = 15, 10
_CHECKPOINTS, _LEAST_CHECKPOINTS, _STEPS_FOR_HINDSIGHT = 200, 3, 10**8
_RECENT_REQUESTS, _MOST_LEGS = 200, 500


class Contest(NamedTuple):
    """What the next decision was chosen among."""

    names: list[str]
    recent: Floats
    """A row for each of the latest rounds, and a column a name. NaN is a blank."""
    means: Floats
    """Over all rounds, with blanks filled in."""
    estimates: Floats | None


class SpaceView:
    round_noun = "round"
    has_long_names = True
    """Whether charts call its actions by letters."""

    def __init__(self, space: Any) -> None:
        self.space = space

    def checkpoints(self, effort: float = 1.0) -> int:
        affordable = int(effort * _STEPS_FOR_HINDSIGHT / max(self.hindsight_steps(), 1))
        return min(max(affordable, int(effort * _LEAST_CHECKPOINTS)), _CHECKPOINTS)

    def hindsight_steps(self) -> int:
        return int(30 * self.space.dimension)

    def brief(self, action: Any) -> str:
        """An action in few enough words for a headline."""
        return str(self.space.describe(action))

    def members(self, action: Any) -> list[str] | None:
        """What a decision counts towards; None if past decisions are not kept."""
        return None

    def contest(
        self, result: ReplayRecord, readings: Readings, rows: slice, actions: Mapping[str, Any]
    ) -> Contest | None:
        """`actions` are the next, the best and the commonest."""
        return None

    def picture(self, results: Sequence[ReplayRecord]) -> list[Block]:
        """Shows the next action, where a line of text cannot."""
        return []

    def hindsight(self, result: ReplayRecord) -> list[Block]:
        return []


def means_of(result: ReplayRecord, coordinates: Any) -> Floats:
    names = result.space.names
    return np.array([result.totals.get(names[i], np.nan) / result.rounds for i in coordinates])


def known_means(values: Floats) -> Floats:
    """Of each column, leaving out its blanks."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0))


class OptionsView(SpaceView):
    has_long_names = False

    def members(self, action: Any) -> list[str]:
        return [str(action)]

    def contest(
        self, result: ReplayRecord, readings: Readings, rows: slice, actions: Mapping[str, Any]
    ) -> Contest:
        every, names = np.arange(len(self.space.names)), list(map(str, self.space.names))
        return Contest(
            names, readings.take(rows, every), means_of(result, every), result.estimates()
        )

    def hindsight(self, result: ReplayRecord) -> list[Block]:
        totals = {str(name): total for name, total in result.totals.items()}
        best, coming = self.members(result.best), self.members(result.next)
        ranked = sorted(totals, key=totals.__getitem__, reverse=result.maximize)
        names = list(dict.fromkeys([*ranked[:MOST_LISTED], *coming[:MOST_LISTED]]))
        names.sort(key=totals.__getitem__, reverse=result.maximize)
        tags = {
            i: " and ".join(["best"] * (name in best) + ["next"] * (name in coming))
            for i, name in enumerate(names)
            if name in best or name in coming
        }
        shown = f"These are {len(names)} of {len(totals):,} options: the best, and the next."
        chart = Bars(
            f"Mean {measure(result)} of each option, had it been picked in every round",
            names,
            [totals[name] / result.rounds for name in names],
            marked=[i for i, name in enumerate(names) if name in coming],
            tags=tags,
            note=shown * (len(names) < len(totals)),
        )
        return [chart]


class SelectionsView(OptionsView):
    def brief(self, action: Any) -> str:
        return listing(action)

    def members(self, action: Any) -> list[str]:
        return list(map(str, action))


class SumsView(SpaceView):
    """Actions that cost a weighted sum of some coordinates."""

    def terms(self, action: Any) -> tuple[Any, Floats]:
        raise NotImplementedError

    def contest(
        self, result: ReplayRecord, readings: Readings, rows: slice, actions: Mapping[str, Any]
    ) -> Contest:
        recent, means, estimates, known = [], [], [], result.estimates()
        for coordinates, weights in map(self.terms, actions.values()):
            usual, cells = means_of(result, coordinates), readings.take(rows, coordinates)
            for before, row in zip([usual, *cells], cells, strict=False):
                np.copyto(row, before, where=np.isnan(row))
            recent.append(cells @ weights)
            means.append(usual @ weights)
            if known is not None:
                middle, high = known[0, coordinates], known[2, coordinates]
                mean, margin = middle @ weights, np.linalg.norm((high - middle) * weights)
                estimates.append([mean, mean - margin, mean + margin])
        beliefs = np.array(estimates).T if estimates else None
        return Contest(list(actions), np.array(recent).T, np.array(means), beliefs)


class RoutesView(SumsView):
    def brief(self, action: Any) -> str:
        nodes = list(map(str, action.nodes))
        stops = nodes if len(nodes) <= 7 else [*nodes[:3], "…", *nodes[-2:]]
        streets = (name for name, _ in groupby(map(self.space.graph.street, self.terms(action)[0])))
        return f"{' > '.join(stops)}, by {listing(streets, most=6) or 'no road'}"

    def _leg(self, route: Any, at: int) -> str:
        edge, graph = route.edges[at], self.space.graph
        street = graph.street(self.space.index(edge))
        name = street if street == str(edge) else f"{street} ({edge})"
        return f"{name}: {route.nodes[at]} > {route.nodes[at + 1]}"

    def members(self, action: Any) -> list[str]:
        return [self.space.describe(action)]

    def terms(self, action: Any) -> tuple[Any, Floats]:
        edges = np.array(list(map(self.space.index, action.edges)), np.int64)
        return edges, np.ones(len(edges))

    def picture(self, results: Sequence[ReplayRecord]) -> list[Block]:
        first = results[0]
        others = {f"next for {each.rule}": each.next for each in results[1:]}
        others |= {} if first.partial else {"best in hindsight": first.best}
        same = [name for name, route in others.items() if route == first.next]
        routes = {", and ".join(["next route", *same]): first.next}
        routes |= {name: route for name, route in others.items() if name not in same}
        return [draw_routes(self.space, routes, first.closed), *self._legs(first)]

    def _legs(self, result: ReplayRecord) -> list[Block]:
        route, edges = result.next, self.terms(result.next)[0][:_MOST_LEGS]
        recent = result.readings().take(slice(-RECENT, None), edges)
        figures = np.array([recent[-1], known_means(recent), means_of(result, edges)]).T
        rows = [
            [self._leg(route, i), *map(rounded, each)] for i, each in enumerate(figures.tolist())
        ]
        header = ["Road", "Latest", f"Mean of last {len(recent)}", "Mean of all"]
        cut = f"These are the first {len(rows):,} of {len(route.edges):,} roads."
        return (
            [Table(header, rows, folds=True), *[cut] * (len(rows) < len(route.edges))]
            if rows
            else []
        )

    def hindsight(self, result: ReplayRecord) -> list[Block]:
        route, totals = result.best, result.totals
        legs = sorted(range(len(route.edges)), key=lambda i: -totals[route.edges[i]])[:MOST_LISTED]
        names = [self._leg(route, i) for i in legs]
        means = [totals[route.edges[i]] / result.rounds for i in legs]
        return [Bars("Mean time on its slowest roads", names, means)] if legs else []


class VectorsView(SumsView):
    def brief(self, action: Any) -> str:
        return f"({listing(map(rounded, np.ravel(action).tolist()))})"

    def members(self, action: Any) -> list[str]:
        return [", ".join(f"{each:g}" for each in np.ravel(action).tolist())]

    def terms(self, action: Any) -> tuple[Any, Floats]:
        used = np.flatnonzero(action)
        return used, np.ravel(action)[used]


class KeysView(SpaceView):
    round_noun, place_noun = "request", "Place"

    def places(self, action: Any) -> Mapping[Any, int]:
        return {key: place for place, key in enumerate(action, 1)}

    def picture(self, results: Sequence[ReplayRecord]) -> list[Block]:
        first, names, readings = results[0], self.space.names, results[0].readings()
        rows = slice(-_RECENT_REQUESTS, None)
        if (recent := readings.values[rows]).ndim == 1:
            counts = np.bincount(recent.astype(np.int64), minlength=len(names)).astype(float)
        else:
            counts = np.nansum(readings.take(rows, np.arange(len(names))), axis=0)
        places, every = self.places(first.next), sum(first.totals.values()) or 1
        lately = dict(zip(names, (counts / (counts.sum() or 1)).tolist(), strict=False))
        keys = sorted(lately, key=lambda key: (-lately[key], -first.totals[key]))[:RECENT]
        table = [
            [str(k), percent(lately[k]), percent(first.totals[k] / every), rounded(places.get(k))]
            for k in keys
        ]
        header = ["Key", f"Of the last {len(recent)}", "Of all", f"Next {self.place_noun.lower()}"]
        why = (
            f"A request costs its key's {self.place_noun.lower()}, so it pays to keep that low for "
            "keys that are asked for often. These have been asked for most of late:"
        )
        return [why, Table(header, table)]

    def hindsight(self, result: ReplayRecord) -> list[Block]:
        totals, best, coming = result.totals, self.places(result.best), self.places(result.next)
        keys = sorted(totals, key=totals.__getitem__, reverse=True)[:MOST_LISTED]
        header = ["Key", "Requests", f"{self.place_noun} in the best", "In the next"]
        show = rounder(totals[key] for key in keys)
        rows = [[str(k), *map(show, (totals[k], best.get(k), coming.get(k)))] for k in keys]
        return [f"The most requested of {counted(len(totals), 'key')}:", Table(header, rows)]


class ListsView(KeysView):
    def brief(self, action: Any) -> str:
        return listing(action, most=5)


class TreesView(KeysView):
    place_noun = "Depth"

    def hindsight_steps(self) -> int:
        return len(self.space.names) ** 2

    def brief(self, action: Any) -> str:
        return f"the tree of {counted(len(action), 'key')} with “{action.root}” at its root"

    def places(self, action: Any) -> Mapping[Any, int]:
        return dict(action.depths)

    def picture(self, results: Sequence[ReplayRecord]) -> list[Block]:
        return [draw_tree("Its top levels", results[0].next), *super().picture(results)]

    def hindsight(self, result: ReplayRecord) -> list[Block]:
        return [draw_tree("Its top levels", result.best), *super().hindsight(result)]


_VIEWS: dict[type, type[SpaceView]] = {
    Experts: OptionsView,
    TopK: SelectionsView,
    Paths: RoutesView,
    Trees: TreesView,
    Rankings: ListsView,
    Arrangements: KeysView,
    Custom: VectorsView,
    Space: SpaceView,
}


def view_of(space: Space[Any]) -> SpaceView:
    return next(_VIEWS[kind] for kind in type(space).__mro__ if kind in _VIEWS)(space)


def measure(result: ReplayRecord) -> str:
    return ("reward" if result.maximize else "cost") + f" ({result.unit})" * bool(result.unit)
