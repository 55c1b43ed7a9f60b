"""The report in headless Chromium. Browser.open() fails on any console message or request."""
import json
import shlex
from xml.etree import ElementTree

import pytest
import report_samples as samples
from campaigns import repeats, spoiled, write
from conftest import ROOT
from report_browser import Browser
from selenium.webdriver.support.select import Select

pytestmark = pytest.mark.once

REFERENCES = sorted(ROOT.glob("results/reference/*/"))
assert REFERENCES
SAMPLES = [samples.kernels, samples.marked, samples.flood, samples.profiled, samples.instructions,
           samples.curve, samples.churn, samples.paired]
WIDEST = [samples.kernels, samples.flood, samples.profiled]  # between them, every kind of chart
MARKUP = "</script><!--<img src=x onerror=alert(1)><b>&amp;\"'{{x}}"
DRAWN_FIGURES = """
    return [...document.querySelectorAll("figure")].filter(frame => frame.view).flatMap(frame => {
        const names = Object.keys(frame.view.getState({data: () => true, recurse: false}).data);
        return ["rows", "points"].filter(name => names.includes(name))
            .flatMap(name => frame.view.data(name)).filter(mark => mark.path)
            .map(mark => [mark.cell.cell, mark.path, mark.value, mark.low, mark.high, mark.bound]);
    });"""

CLIPPED_OR_OVERLAPPING = """
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    return [...document.querySelectorAll(".chart > svg")].flatMap(svg => {
        const edge = svg.getBoundingClientRect();
        const texts = [...svg.querySelectorAll("text")].filter(text => text.textContent &&
            text.getAttribute("opacity") !== "0" && !/rotate/.test(text.getAttribute("transform")));
        const boxes = texts.map(text => text.getBoundingClientRect());
        return texts.filter((text, i) => boxes[i].left < edge.left - 1 ||
            boxes[i].right > edge.right + 1 || boxes.slice(0, i).some(box => meet(box, boxes[i])))
            .map(text => text.textContent);
    });"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def view(fwdlab, browser):
    def view(*folders, **options):
        fwdlab("report", *folders, "--out", "page.html")
        browser.open(fwdlab.folder / "page.html", **options)
    return view


def check_numbers(fwdlab, browser, folder):
    """Every cell that the page holds, every figure that it draws and every text of its tables."""
    shown = {cell["cell"]: cell for cell in json.loads(fwdlab("show", "--json", folder).stdout)}
    held = json.loads(browser.run("return JSON.stringify(report.sections.flatMap(s => s.cells))"))
    for cell in held:
        if "timeline" in cell:
            cell["metrics"]["timeline"] = cell["timeline"]
    assert {cell["cell"]: {name: cell[name] for name in shown[cell["cell"]]}
            for cell in held} == shown
    drawn = browser.run(DRAWN_FIGURES)
    assert drawn or sum(cell["n"] for cell in held) <= len(browser.texts("section"))
    for index, path, value, low, high, bound in drawn:
        expected = shown[index]["metrics"]
        for name in path.split("."):
            expected = expected[name]
        median = [expected, *shown[index]["intervals"].get(path, [None, None])]
        assert [value, low, high] == shown[index]["means"].get(path, median)
        assert bound == (path in shown[index]["lower_bounds"])
    table, printed = browser.texts("td"), fwdlab("show", folder).stdout
    for cell in held[:100]:
        if cell["headline"]:
            assert cell["texts"][cell["headline"]] in table
            assert cell["texts"][cell["headline"]] in printed


def check_layout(browser):
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")
    assert browser.run("return [...document.querySelectorAll('.chart > svg')].every("
                       "svg => svg.width.baseVal.value <= svg.parentNode.clientWidth + 1)")
    assert len(browser.texts("figure .chart > svg")) == len(browser.texts("figure"))
    assert browser.run(CLIPPED_OR_OVERLAPPING) == []
    assert not browser.run("return /NaN|undefined/.test(document.querySelector('main').outerHTML)")


def name_of(campaign):
    return getattr(campaign, "__name__", None) or f"real-{campaign.name}"


@pytest.mark.parametrize("campaign", SAMPLES + REFERENCES, ids=name_of)
def test_it_draws_the_numbers_of_show(fwdlab, browser, view, campaign):
    folder = campaign(fwdlab) if callable(campaign) else campaign
    view(folder)
    check_numbers(fwdlab, browser, folder)
    check_layout(browser)


@pytest.mark.parametrize("campaign", [
    pytest.param(each, id=name_of(each), marks=() if each in WIDEST else pytest.mark.slow)
    for each in SAMPLES + REFERENCES])
def test_it_fits_a_phone(fwdlab, browser, view, campaign):
    view(campaign(fwdlab) if callable(campaign) else campaign, width=360)
    check_layout(browser)


def test_kernels_get_lines_and_mitigations_a_cost(fwdlab, browser, view):
    view(samples.kernels(fwdlab))
    points = browser.rows("The lookup time across kernels", "points")
    assert [(point["x"], point["value"] and round(point["value"])) for point in points
            if point["series"] == "routes=view4:40k mitigations=auto"] == list(
                zip(samples.KERNELS, (130, 150, None, 190)))
    costs = browser.rows("The cost of “mitigations”, in time per lookup", "rows")
    assert [round(row["value"]) for row in costs] == [30, 200, 30, 200, 200, 30, 200]
    assert all(0 < row["low"] < row["value"] < row["high"] for row in costs)
    bins = browser.rows("How lookup times are spread", "bins")
    assert [(bin["from"], bin["count"]) for bin in bins[:2]] == [(70, 20), (90, 50)]
    assert "× on the axis: invalid, failed or skipped." in browser.texts("svg text")


def test_table_sizes_lie_on_a_scale(fwdlab, browser, view):
    view(write(fwdlab, "sizes", *(repeats(index, {"routes": f"view4:{size}"}, [9e5 - index])
                                  for index, size in enumerate(("1M", "1", "1.5k")))))
    points = browser.rows("The forwarding rate against table size", "points")
    assert [point["x"] for point in points] == [1, 1500, 1e6]


def test_bounds_emulation_and_invalid_cells_are_marked(fwdlab, browser, view):
    view(samples.marked(fwdlab))
    rows = browser.rows("The forwarding rate", "rows")
    assert [(row["text"], row.get("emulated")) for row in rows] == [
        ("500 kpps", False), ("≥900 kpps", False), ("30.0 kpps", True), ("invalid", None),
        ("skipped", None)]
    assert [row["cell"] for row in browser.rows("The forwarding rate", "bounds")] == [1]
    assert [(part["series"], part["value"]) for part in browser.rows("Loss by cause", "parts")[:2]
            ] == [("dut_ring_full", 0.2), ("unexplained", 0.25)]
    assert [(point["x"], point["value"]) for point in browser.rows(
        "Forwarded against offered load", "kept") if point["cell"] == 0] == [(3e5, 3e5), (9e5, 5e5)]
    assert "invalid: the tester fell short" in browser.texts("tr.invalid td")


def test_a_timeline_opens_at_the_worst_cell_and_keeps_its_gaps(fwdlab, browser, view):
    def at(panel, t_ms):
        return [point["value"] for point in browser.rows("The flood's timeline", "points")
                if (point["panel"], point["t_ms"]) == (panel, t_ms)]
    view(samples.flood(fwdlab))
    assert browser.texts(".findings li")[1] == (
        "At worst, the conntrack table filled."
        "From the repeat nearest the median with nft=track.nft.")
    assert at("Valid traffic that survived", 1500) == [0.25]
    assert (at("Busiest core", 1500), at("Busiest core", 2000)) == ([0, 1], [None, None])
    assert at("Memory", 1500) == []
    Select(browser.driver.find_element("css selector", "figure select")).select_by_index(0)
    assert at("Valid traffic that survived", 1500) == [0.98]


def test_charts_that_would_say_nothing_are_left_out(view, browser):
    view(ROOT / "results/reference/route-cache-dos")
    assert browser.texts("figure h3") == [
        "The flood's timeline", "The survival of valid traffic", "The forwarding rate",
        "Latency of valid traffic during the flood", "Loss by cause"]
    view(ROOT / "results/reference/xdp")
    assert not {"Loss by cause", "The fast path's share of the frames"} & set(
        browser.texts("figure h3"))
    assert [row["label"] for row in browser.rows("The forwarding rate", "rows")[:2]] == [
        "forward=stack", "forward=xdp xdp_mode=native"]


def test_a_large_campaign_keeps_the_timelines_of_its_worst_cells(fwdlab, browser, view):
    view(write(fwdlab, "floods", *(
        repeats(index, {"measure": "flood", "seed": str(index)}, [1 - index / 300],
                "valid_survival", timeline=[samples.sample(10, 0.5)]) for index in range(201))))
    assert browser.texts("figure option") == [f"seed={index}" for index in range(1, 201)]
    Select(browser.driver.find_element("css selector", "select")).select_by_visible_text("0")
    browser.settle()
    assert browser.texts("figure p")[0].startswith("No timeline: a report holds those of the 200")


def test_a_flame_graph_zooms(fwdlab, browser, view):
    def seen():
        return [frame["name"] for frame in browser.rows("Flame graph of the DUT's kernel", "seen")]
    view(samples.profiled(fwdlab))
    everything = seen()
    browser.click("figure.wide .frame path", everything.index("fib_table_lookup"))
    assert seen() == ["net_rx_action", "ip_rcv", "fib_table_lookup"]
    browser.click("figure.wide .frame path")
    assert sorted(seen()) == sorted(everything)


def test_the_command_and_the_dut_are_one_click_away(fwdlab, browser, view):
    view(samples.kernels(fwdlab))
    browser.click("figure button")
    assert browser.texts("dialog[open] .command") == ["fwdlab run kernels 'cmdline=a b'"]
    assert "kernel6.0\n6.1\n6.2\n6.3" in browser.texts("dialog tr")
    browser.click("dialog button")
    browser.click("figure .mark-symbol.role-mark path", 3)
    assert browser.texts("dialog[open] h3") == [
        "routes=view4:40k kernel=debian:forky mitigations=off"]


def test_a_cells_command_plans_the_same_cell(fwdlab, browser, view):
    table = fwdlab.write("it's a table", "10.0.0.0/8\n")
    records = fwdlab.records("lab=null", "measure=load", "measure=max", f"routes={table}",
                             "rate=100k", "duration=10ms", "warmup=0", "repeats=1", "--out", "real",
                             status=None)
    view("real")
    check_numbers(fwdlab, browser, "real")
    for place, record in enumerate(sorted(records, key=lambda record: record["cell"])):
        browser.click("tbody tr", place)
        [command] = browser.texts("dialog .command")
        planned = fwdlab(*shlex.split(command)[1:], "--dry-run", "--json").stdout
        assert json.loads(planned)["params"] == record["params"]
        browser.click("dialog button")


def test_a_chart_saves_as_svg_with_its_marks_explained(fwdlab, browser, view):
    view(samples.marked(fwdlab))
    browser.click("figure button", 1)
    saved = browser.folder / "the-forwarding-rate.svg"
    browser.wait(lambda: saved.exists() and saved.stat().st_size)
    texts = list(ElementTree.parse(saved).getroot().itertext())
    assert "≥900 kpps" in texts and "Hollow: emulated, not the figure of hardware." in texts


def test_markup_stays_text(fwdlab, browser, view):
    profiled = samples.profiled(fwdlab, stacks=MARKUP.replace(";", "") + " 5\n", symbol=MARKUP)
    folder = write(fwdlab, "<img src=x onerror=alert(1)>",
                   repeats(0, {"nft": MARKUP, MARKUP: "a"}, [1, 2], dut={"kernel": MARKUP},
                           drops={MARKUP: 1}, latency_ns={"p50": 9}, verdict=MARKUP),
                   repeats(1, {"nft": "__proto__", MARKUP: "b"}, [5, 6], drops={"constructor": 1}),
                   spoiled(2, {"nft": "\u2028\\"}, "failed", MARKUP),
                   title=MARKUP, command=[MARKUP], plan={"cells": 3})
    view(folder.name, profiled.name)
    assert browser.driver.title == MARKUP and browser.texts("h1") == [MARKUP]
    assert folder.name in browser.texts("header p")[0]
    assert f"failed: {MARKUP}" in browser.texts("td")
    assert MARKUP.replace(";", "") in browser.texts("svg text")
    browser.click("tbody tr")
    assert MARKUP in browser.texts("dialog td")
    assert browser.texts("img, b, main script, dialog script") == []
    for svg in browser.run("return Promise.all([...document.querySelectorAll('figure')]"
                           ".map(frame => frame.view.toSVG()))"):
        assert not [node for node in ElementTree.fromstring(svg).iter()
                    if node.tag.endswith(("img", "script"))]
    browser.settle()


def test_odd_records_still_draw(fwdlab, browser, view):
    odd = {"timeline": [None, 3, {"t_ms": 0, "idle": "x"}], "histogram": {"counts": "x"},
           "profile": {"top": [None, 1], "folded": 7}, "trials": [None, {"offered_pps": "x"}],
           "drops": [1], "latency_ns": {"p50": 0}, "kernel_messages": "x", "gave_way": {}}
    view(write(fwdlab, "odd", repeats(0, {"src": "a\0b"}, [0, 0], **odd),
               repeats(1, {"src": "\U0001f600"}, [-1, 1e300], dut=[]),
               repeats(2, {"measure": "new"}, [None])))
    assert len(browser.texts("tbody tr")) == 3


def test_no_valid_record(fwdlab, browser, view):
    view(write(fwdlab, "empty"))
    assert browser.texts(".cautions li") == ["There are no records yet."]
    view(write(fwdlab, "bad", spoiled(0, {}, "failed", "a panic")))
    assert browser.texts(".findings") == ["There is no result to sum up."]
    assert browser.texts("td") == ["failed", "failed: a panic"]


def test_ten_thousand_records_can_be_paged_and_narrowed(fwdlab, browser, view):
    view(write(fwdlab, "large", *(
        repeats(index, {"routes": f"view4:{index // 2 + 1}", "src": ("valid", "random")[index % 2]},
                [9e5 - index]) for index in range(10_000))))
    assert len(browser.rows("The forwarding rate against table size", "points")) == 10_000
    assert browser.run("return document.querySelectorAll('svg *').length") < 2000
    browser.click(".card > button")
    assert len(browser.texts("tbody tr")) == 200
    Select(browser.driver.find_element("css selector", "select")).select_by_visible_text(
        "view4:5000")
    browser.settle()
    assert [row["value"] for row in browser.rows("The forwarding rate", "rows")] == [890002, 890001]
