"""The instructions of each kernel function, in real guests."""
import json

import pytest
from conftest import Fwdlab
from guests import KERNEL, PATIENCE_S

pytestmark = [pytest.mark.slow, pytest.mark.once]
COUNTED = KERNEL, "clock=instructions", "cpu=EPYC-Milan"


@pytest.fixture(scope="module")
def thunks(tmp_path_factory):
    fwdlab = Fwdlab(tmp_path_factory.mktemp("thunks"))
    return fwdlab, fwdlab.records(*COUNTED, "mitigations=off", "mitigations=auto", "profile=on",
                                  "measure=lookup", "measure=load", "repeats=2", "--out", "out",
                                  timeout=PATIENCE_S)


def counts(record):
    return {each["symbol"]: each["instructions"]
            for each in record["metrics"]["profile"]["functions"]}


def test_the_functions_add_up_to_the_total(thunks):
    for record in thunks[1]:
        total = record["metrics"]["instructions"]["p50"]
        assert sum(counts(record).values()) == pytest.approx(total, abs=0.5)
        assert counts(record)["fib_table_lookup"] > 100 and "[unknown]" not in counts(record)
        assert ("ip_forward" in counts(record)) == (record["params"]["measure"] == "load")


def test_mitigations_add_their_instructions_in_the_return_thunks(thunks):
    printed = thunks[0]("compare", "out", "--by", "mitigations", "--json", status=1).stdout
    for pair in json.loads(printed)["pairs"]:
        added = pair["candidate"]["mean"] - pair["baseline"]["mean"]
        changes = {each["symbol"]: each["change"] for each in pair["functions"]}
        assert sum(changes.values()) == pytest.approx(added, abs=1)
        in_thunks = changes["srso_alias_return_thunk"] + changes["srso_alias_safe_ret"]
        assert in_thunks > 0.9 * added > 0


def test_a_profile_changes_no_count_and_leaves_a_warm_up_out(fwdlab):
    plain, profiled = fwdlab.records(*COUNTED, "profile=off", "profile=on", "nft=conntrack",
                                     "repeats=1", "dst=valid", timeout=PATIENCE_S)
    assert "profile" not in plain["metrics"]
    assert sum(counts(profiled).values()) == pytest.approx(
        plain["metrics"]["instructions"]["p50"], rel=0.005)
    assert counts(profiled)["nf_conntrack_in"] > 0  # in a module
