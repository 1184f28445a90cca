"""hannan evaluate"""

import json as json_text
from pathlib import Path

from hannan.cli import console
from hannan.cli.logs import LogOptions
from hannan.cli.options import Run, Signed, Source, Whole
from hannan.cli.outputs import check_outputs
from hannan.data.decision_log import as_decision_log
from hannan.data.formats.source import source_name
from hannan.decisions.config import Config
from hannan.evaluation.estimates import Evaluation, Judge
from hannan.evaluation.policies import kinds_of
from hannan.report.reportable import write_report
from hannan.report.text import figure, printable

_MOST_BY_DEFAULT = 10


def evaluate(
    log: Source,
    /,
    *,
    reading: LogOptions,
    policy: list[str] | None = None,
    cost_range: Signed = None,
    explore: float | None = None,
    seed: Whole = 0,
    json: bool = False,
    report: Path | None = None,
) -> None:
    """Estimate what other policies would have earned on the decisions in a log.

    Parameters
    ----------
    log
        A table with a row a decision and its probability, or - for standard input.
    policy
        An option, uniform, a rule or a state file. Repeat it to compare. By default, uniform and
        the ten commonest options, and with --context also auto.
    cost_range
        The least and greatest value that a row could have, as LOW,HIGH. By default, the log's.
    explore
        The share of the log's decisions that were drawn uniformly. It narrows the intervals.
    seed
        Fixes the coins of a rule.
    json
        Print a JSON object for each policy, one a line.
    report
        Also write an HTML page with the policies side by side, which opens offline.
    """
    check_outputs([*(each for each in policy or () if Path(each).is_file()), log], report=report)
    limits = Run(cost_range=cost_range).terms()["cost_range"]
    terms = reading.maximize, None, limits, reading.missing, reading.failed
    config = Config.checked("auto", seed, *terms, "chosen", explore=explore)
    kinds = kinds_of(policy or ())
    rows = as_decision_log(reading.open(log), reading.columns(), config.failed, kinds)
    judge = Judge(rows, config)
    usual = [*judge.log.commonest(_MOST_BY_DEFAULT), "uniform", *["auto"] * bool(reading.context)]
    found = [judge.evaluate(each) for each in policy or usual]
    record = judge.record(found)
    if report:
        write_report([record], report, source_name(log))
    for text in record.notes:
        console.note(f"Note: {text}")
    if json:
        print("\n".join(json_text.dumps(each.to_dict()) for each in found))
        return
    _show(found, reading.maximize)
    print(f"\nThe log's own mean is {figure(judge.logged)}, over {len(judge.log):,} rows.")
    print(printable(f"Columns: {judge.log.columns}."))


def _show(found: list[Evaluation], maximize: bool) -> None:
    judged = sorted(
        (e for e in found if not e.reason), key=lambda e: e.estimate or 0, reverse=maximize
    )
    mean = "Mean reward" if maximize else "Mean cost"
    rows = [["Policy", mean, "Low (95%)", "High", "Doubly robust", "Effective rows"]]
    for each in judged:
        numbers = each.estimate, each.low, each.high, each.doubly_robust
        rounded = (figure(float(f"{number:.4g}")) for number in numbers)
        rows.append([each.policy, *rounded, f"{each.effective_rows:,.0f}"])
    if judged:
        console.print_table(rows, "<>>>>>")
    for each in found:
        if each.reason:
            print(printable(f"The log cannot judge {each.policy}. {each.reason}"))
