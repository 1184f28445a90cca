"""What a state saves cannot change unannounced. `make schema` records it anew."""

import json
import os
import re
from pathlib import Path

import hannan as hn
from hannan.storage.archive import FORMAT, read_record
from tests.suite.examples import EXAMPLES, label, variants

RECORDED = Path(__file__).with_name("schema.json")
SPACES = {label(each): each.space for each in EXAMPLES}
SPACES |= {"GrowingTrees": hn.Trees(), "GrowingRankings": hn.Rankings()}


def saved_fields(learner, path):
    """Each array as "name type[axes]", with a star for the number of a tuple's member."""
    learner.save(path)
    arrays = read_record(path).arrays
    return {re.sub(r"\.\d+\.", ".*.", f"{n} {a.dtype}[{a.ndim}]") for n, a in arrays.items()}


def schema(path):
    """For the format and for each rule's version: each field, and where it is saved."""
    places = {}
    for kind in hn.rules.RULES:
        for name, space in SPACES.items():
            for feedback in kind.feedback if kind().fits(space) else ():
                if feedback == "chosen" and space.takes_requests:
                    continue
                for rule in variants(kind(), space, feedback, compiled=False):
                    for field in saved_fields(hn.Learner(space, rule, 0, feedback=feedback), path):
                        own = field.startswith("loop/policy.")
                        owner = (
                            f"{kind.name}, version {kind.version}" if own else f"format {FORMAT}"
                        )
                        places.setdefault(owner, {}).setdefault(field, set()).add(name)
    for name, space in SPACES.items():
        for feedback in () if space.takes_requests else ("full", "chosen"):
            learner = hn.Learner(space, seed=0, feedback=feedback)
            plain = saved_fields(learner, path)
            learner.decide(context={"size": 1})
            for field in saved_fields(learner, path) - plain:
                owner = f"auto with context, version {hn.rules.Auto.version}"
                places.setdefault(owner, {}).setdefault(field, set()).add(name)
    return {
        owner: {field: " ".join(sorted(spaces)) for field, spaces in sorted(fields.items())}
        for owner, fields in places.items()
    }


def changed(found):
    recorded = json.loads(RECORDED.read_text())
    return {
        owner: sorted(fields.items() ^ recorded[owner].items())
        for owner, fields in found.items()
        if recorded.get(owner, fields) != fields
    }


def test_saved_fields_change_only_with_a_new_version(tmp_path, uncompiled):
    found = schema(tmp_path / "state")
    if os.environ.get("HANNAN_RECORD_SCHEMA"):
        RECORDED.write_text(json.dumps(found, indent=1) + "\n")
    assert not changed(found), "Raise the rule's version or FORMAT, and write the upgrade."
    recorded = json.loads(RECORDED.read_text())
    assert found.keys() == recorded.keys(), "Record it: make schema"
