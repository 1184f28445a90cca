"""What `auto` does wherever a round gives a cost for each coordinate."""

from hannan.engine.fields import Saved
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.master import Master
from hannan.rules.auto.memo import Memo
from hannan.rules.auto.outliers import OutlierWatch
from hannan.rules.base import Policy, Problem


class Advised(Policy):
    """A master over some heuristics and, last, a safe adviser, which a subclass supplies.

    A late round is charged to the advice that was issued, not to what the advisers would say by
    then, and the master's gap is that of the shares that were issued. The proofs need only that
    a round costs at most its mix loss plus its gap, so they hold at any delay.
    """

    heuristics: Saved[Heuristics]
    master: Saved[Master]
    outliers: Saved[OutlierWatch]
    memo: Memo

    bound_kind, covers_resizes = "run", True

    def __init__(self, problem: Problem, heuristics: Heuristics, safe_room: int) -> None:
        """`safe_room` is the most that `note_safe` writes."""
        self.heuristics, self.master = heuristics, Master(heuristics.count + 1)
        self.outliers, self.memo = OutlierWatch(), Memo(problem.space.dimension)
        self.memo_room = len(self.master.shares) + heuristics.memo_room + safe_room

    def issue(self, turn: Turn, decision: IssuedDecision) -> None:
        self.commit()
        for share in self.master.shares:
            self.memo.write(decision, share)
        self.heuristics.note(turn, self.memo, decision)
        self.note_safe(turn, decision)

    def learn(self, decision: Decision, feedback: Feedback) -> float:
        master = self.master
        if decision.memo_length:
            self.memo.at = 0
            for i in range(len(master.shares)):
                master.shares[i] = self.memo.read_within(decision, 0.0, 1.0)
            self.heuristics.learn_late(self.memo, decision, feedback, master.losses)
            self.teach_safe_late(decision, feedback)
        else:
            self.commit()
            self.heuristics.learn(decision.turn, feedback, master.losses)
            self.teach_safe(decision.turn, feedback)
        expected = master.learn()
        restarts = self.outliers.calls_for_restart(feedback.spread)
        self.close_round(decision.turn, restarts)
        if restarts:
            self.outliers.past_bounds += master.tuner.bound()
            self.restart_safe()
            master.tuner.restart()
            self.heuristics.restart()
        return expected

    def commit(self) -> None:
        """The standing decision is played."""
        raise NotImplementedError

    def note_safe(self, turn: Turn, decision: IssuedDecision) -> None:
        """Write what `teach_safe_late` will read."""
        raise NotImplementedError

    def teach_safe(self, turn: Turn, feedback: Feedback) -> None:
        """Put the safe adviser's loss last in the master's losses, and update it."""
        raise NotImplementedError

    def teach_safe_late(self, decision: Decision, feedback: Feedback) -> None:
        raise NotImplementedError

    def close_round(self, turn: Turn, restarts: bool) -> None:
        """After the master has learned, and before any restart."""

    def restart_safe(self) -> None:
        raise NotImplementedError

    def master_bound(self) -> float:
        """On the expected cost above that of any adviser."""
        return self.outliers.past_bounds + self.master.tuner.bound()

    def covers_closures(self) -> bool:
        return True

    def trust(self) -> dict[str, float]:
        """Each adviser's advice in words, and its share in the standing decision."""
        ways = (*self.heuristics.describe(), "a cautious pick, on which the bound rests")
        return dict(zip(ways, self.master.shares.tolist(), strict=True))

    def tuning(self) -> dict[str, float]:
        return {"eta": self.master.tuner.rate(), "restarts": self.heuristics.restarts}
