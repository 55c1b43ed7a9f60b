"""fwdlab compare, on campaigns whose differences are known."""
import json

import pytest
from campaigns import repeats, spoiled, words, write


def near(value, spread=0.001):
    return [value * (1 - spread), value, value * (1 + spread)]


def compare(fwdlab, *arguments, status=0):
    return json.loads(fwdlab("compare", "--json", *arguments, status=status).stdout)


def verdicts(fwdlab, *arguments, status=0):
    return [pair["verdict"] for pair in compare(fwdlab, *arguments, status=status)["pairs"]]


def test_a_slowdown_in_percent_and_nanoseconds_with_what_else_differed(fwdlab):
    for name, rate, kernel, srso in ("a", 9.6e6, "6.1", "Vulnerable"), ("b", 9.3e6, "6.12", "Safe"):
        dut = {"kernel": kernel, "vulnerabilities": {"srso": srso, "mds": "Not affected"},
               "install_seconds": rate}
        write(fwdlab, name, repeats(0, {"kernel": name}, near(rate), dut=dut))
    assert words(fwdlab("compare", "a", "b", status=1).stdout) == [
        "Baseline: a; candidate: b", "",
        "baseline candidate change interval ns/packet verdict",
        "9.60 Mpps 9.30 Mpps -3.1% -3.6% to -2.7% +3.36 slower", "",
        "Means of forwarded_pps; threshold 2%; 95% confidence.", "",
        "What differed:", "kernel: a → b", "dut.kernel: 6.1 → 6.12",
        "dut.vulnerabilities.srso: Vulnerable → Safe"]
    result = compare(fwdlab, "a", "b", status=1)
    assert result["regression"] and result["pairs"][0]["change_ns"] == pytest.approx(3.36, abs=0.01)
    assert verdicts(fwdlab, "b", "a") == ["faster"]
    assert verdicts(fwdlab, "a", "b", "--threshold", "5%") == ["same"]
    assert "| slower" in fwdlab("compare", "--markdown", "a", "b", status=1).stdout


def test_noise_is_no_regression_and_says_how_many_repeats_it_needs(fwdlab):
    write(fwdlab, "a", repeats(0, {}, near(100, 0.01)))
    write(fwdlab, "b", repeats(0, {}, near(97, 0.01)))
    assert "too noisy: up to 100 repeats" in fwdlab("compare", "a", "b").stdout


def test_more_cells_widen_each_interval(fwdlab):
    for name, rate, count in ("a", 100, 1), ("b", 97, 1), ("c", 100, 20), ("d", 97, 20):
        write(fwdlab, name, *(repeats(i, {"x": str(i)}, near(rate, 0.005)) for i in range(count)))
    assert verdicts(fwdlab, "a", "b", status=1) == ["slower"]
    assert verdicts(fwdlab, "c", "d") == ["noisy"] * 20


def test_cells_pair_on_shared_axes_whatever_their_order(fwdlab):
    write(fwdlab, "a", *(repeats(i, {"lab": "netns", "size": size}, near(rate))
                         for i, (size, rate) in enumerate([("64", 100), ("128", 50), ("256", 9)])))
    write(fwdlab, "b", *(repeats(i, {"lab": "vm", "size": size}, near(rate))
                         for i, (size, rate) in enumerate([("128", 50), ("64", 200), ("512", 9)])))
    write(fwdlab, "c", repeats(0, {"lab": "vm", "size": "128"}, near(50)))
    assert verdicts(fwdlab, "a", "b") == ["same", "faster"]
    assert verdicts(fwdlab, "a", "c") == ["same"]
    text = fwdlab("compare", "a", "b").stdout
    assert "baseline, so not compared: size=256" in text
    assert "candidate, so not compared: size=512" in text


def test_one_baseline_serves_an_axis_that_only_the_candidate_has(fwdlab):
    write(fwdlab, "a", repeats(0, {"kernel": "old"}, near(100)))
    write(fwdlab, "b", repeats(0, {"kernel": "x"}, near(100)), repeats(1, {"kernel": "y"}, near(9)))
    assert verdicts(fwdlab, "a", "b", status=1) == ["same", "slower"]


def test_along_a_key_with_a_repeated_value(fwdlab):
    plan = [(src, rules, ns) for src in ("valid", "random")
            for rules, ns in (("0", 50), ("1", 80), ("0", 50))]
    write(fwdlab, "a", *(repeats(i, {"measure": "lookup", "src": src, "rules": rules},
                                 [{"p50": value} for value in near(ns)], "lookup_ns")
                         for i, (src, rules, ns) in enumerate(plan)))
    pairs = compare(fwdlab, "a", "--by", "rules", status=1)["pairs"]
    assert [(pair["verdict"], round(pair["change_ns"])) for pair in pairs] \
        == [("slower", 30), ("same", 0)] * 2
    assert verdicts(fwdlab, "a", "a") == ["same"] * 6


def test_lists_of_ports_differ_member_by_member(fwdlab):
    for name, ports in ("a", [{"driver": "ice", "queues": 1}]), ("b", [{"driver": "ice"}] * 2):
        write(fwdlab, name, repeats(0, {}, [1e6] * 3, dut={"ports": ports}))
    assert fwdlab("compare", "a", "b").stdout.endswith(":\ndut.ports.1.queues: 1 → (none)\n")


def test_boot_arguments_that_both_sides_start_with_are_left_out(fwdlab):
    for flag in "off", "auto":
        dut = {"cmdline": f"console=ttyS0 mitigations={flag}"}
        write(fwdlab, flag, repeats(0, {}, [1e6] * 3, dut=dut))
    assert "dut.cmdline: … mitigations=off → … mitigations=auto\n" in fwdlab(
        "compare", "off", "auto").stdout


@pytest.mark.parametrize("minutes, noted",
                         [((1, 2, 3, 4, 5, 6), True), ((1, 3, 5, 2, 4, 6), False)])
def test_a_change_between_repeats_that_were_not_interleaved_may_be_drift(fwdlab, minutes, noted):
    records = repeats(0, {"src": "valid"}, [2e6] * 3) + repeats(1, {"src": "random"}, [1e6] * 3)
    write(fwdlab, "both", [record | {"time": f"2027-01-02T09:0{minute}:00Z"}
                           for record, minute in zip(records, minutes)])
    assert ("drift" in fwdlab("compare", "both", "--by", "src", status=1).stdout) == noted
    fwdlab("report", "both")
    assert ("a drift of the machine" in (fwdlab.folder / "both/report.html").read_text()) == noted


def test_an_empty_value_and_a_cell_with_no_partner_are_named(fwdlab):
    plan = [("", "64"), ("conntrack", "64"), ("notrack", "128")]
    write(fwdlab, "a", *(repeats(i, {"nft": nft, "size": size}, near(100))
                         for i, (nft, size) in enumerate(plan + [("conntrack", "256")])))
    lines = words(fwdlab("compare", "a", "--by", "nft").stdout)
    assert lines[0] == "Baseline: nft=(none)"
    assert lines[-1] == (
        "With no partner, so not compared: nft=notrack size=128; nft=conntrack size=256.")


def test_keys_that_follow_from_the_compared_key_do_not_keep_cells_apart(fwdlab):
    write(fwdlab, "a", repeats(0, {"routes": "view4:1k", "size": "64"}, near(100)),
          repeats(1, {"routes": "view6:1k", "size": "78"}, near(50)))
    text = fwdlab("compare", "a", "--by", "routes", status=1).stdout
    assert words(text)[3].startswith("view6:1k 100 pps 50.0 pps -50.0%") and "size: 64 → 78" in text


def test_a_limited_tester_turns_the_comparison_to_cpu_time(fwdlab):
    for name, cpu_ns in ("a", 500), ("b", 600):
        write(fwdlab, name, repeats(0, {}, near(cpu_ns), "ns_per_packet", forwarded_pps=9e5,
                                    limited_by="tester"))
    pair, = compare(fwdlab, "a", "b", status=1)["pairs"]
    assert (pair["metric"], round(pair["change_ns"])) == ("ns_per_packet", 100)
    assert "The tester was the limit" in fwdlab("compare", "a", "b", status=1).stdout


def test_a_lower_bound_proves_a_change_in_one_direction_only(fwdlab):
    write(fwdlab, "exact", repeats(0, {}, near(100), limited_by="dut"))
    write(fwdlab, "above", repeats(0, {}, near(200), limited_by="link"))
    write(fwdlab, "below", repeats(0, {}, near(50), limited_by="tester"))
    assert verdicts(fwdlab, "exact", "above") == ["faster"]
    assert verdicts(fwdlab, "above", "exact", status=1) == ["slower"]
    assert verdicts(fwdlab, "exact", "below") == ["unknown"]
    assert verdicts(fwdlab, "above", "below") == ["unknown"]
    assert "≥50.0 pps" in fwdlab("compare", "exact", "below").stdout


def test_the_metric_can_be_chosen(fwdlab):
    for name, latency, loss in ("a", 1000, 0), ("b", 2000, 0.1):
        write(fwdlab, name, repeats(0, {}, near(100), latency_ns={"p50": latency}, loss_ratio=loss))
    assert verdicts(fwdlab, "a", "b") == ["same"]
    assert verdicts(fwdlab, "a", "b", "--metric", "latency_ns", status=1) == ["slower"]
    assert verdicts(fwdlab, "a", "b", "--metric", "loss_ratio", status=1) == ["worse"]


def test_instructions_are_never_shown_as_time(fwdlab):
    for name, count in ("a", 620), ("b", 653):
        write(fwdlab, name, repeats(0, {"measure": "lookup"}, [{"p50": count}] * 2, "instructions",
                                    {"emulated": True}))
    assert words(fwdlab("compare", "a", "b", status=1).stdout)[2:4] == [
        "baseline candidate change interval verdict", "620 653 +5.3% +5.3% to +5.3% slower"]


@pytest.mark.parametrize("status, verdict, exit_status", [
    ("failed", "failed", 1), ("invalid", "invalid", 1), ("skipped", "unknown", 0)])
def test_a_candidate_without_a_result(fwdlab, status, verdict, exit_status):
    fine = repeats(0, {"x": "0"}, near(100))
    write(fwdlab, "a", fine, repeats(1, {"x": "1"}, near(100)))
    write(fwdlab, "b", fine, spoiled(1, {"x": "1"}, status, "a panic"))
    assert verdicts(fwdlab, "a", "b", status=exit_status) == ["same", verdict]
    assert f"is {status}: a panic" in fwdlab("compare", "a", "b", status=exit_status).stdout


@pytest.mark.parametrize("arguments, message", [
    ("a", "name two campaigns"),
    ("a empty", "empty has no records"),
    ("a b", "no two cells agree in size"),
    ("a --by sise", "these do: size"),
    ("a a --metric forwared_pps", "did you mean 'forwarded_pps'"),
    ("a a --metric pdr_pps", "did not measure pdr_pps"),
    ("a a --threshold lots", "not a percentage")])
def test_bad_usage(fwdlab, arguments, message):
    write(fwdlab, "a", repeats(0, {"size": "64"}, [1]), repeats(1, {"size": "128"}, [1]))
    write(fwdlab, "b", repeats(0, {"size": "256"}, [1]), repeats(1, {"size": "512"}, [1]))
    write(fwdlab, "empty")
    assert message in fwdlab("compare", *arguments.split(), status=2).stderr
