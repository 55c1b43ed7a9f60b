"""The report in headless Chromium. Browser.open() fails on any console message or request."""
import json
import re
import shlex
import unicodedata
from collections import Counter
from xml.etree import ElementTree

import pytest
import report_samples as samples
from campaigns import repeats, spoiled, write
from conftest import ROOT
from report_browser import PAPER_INCHES, Browser
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from test_kernel_results import changed_functions

pytestmark = pytest.mark.once

REFERENCES = sorted(ROOT.glob("results/reference/*/"))
assert REFERENCES
SAMPLES = [samples.kernels, samples.marked, samples.flood, samples.profiled, samples.instructions,
           samples.curve, samples.churn, samples.paired, samples.rfc2544]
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
TITLES_OF_CHARTS = """
    return [...document.querySelectorAll("figure")].map(frame =>
        [...frame.querySelectorAll("h3, .role-axis-title text, .role-title-text tspan")]
            .map(text => text.textContent));"""
TEXTS_ON_BARS = """
    document.querySelectorAll("text").forEach(text => text.style.fontWeight = "bold");
    const boxes = found => [...document.querySelectorAll(found)].map(
        node => Object.assign(node.getBoundingClientRect(), {text: node.textContent}));
    const bars = boxes(".mark-rect path");
    return [bars.length, boxes("text").filter(a => bars.some(b =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))
        .map(box => box.text)];"""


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


def test_the_functions_that_changed_are_drawn(fwdlab, browser, view):
    view(changed_functions(fwdlab))
    assert [(row["label"], row["value"], row["text"])
            for row in browser.rows("The functions that changed", "rows")] == [
        ("came", 30, "+30, added"), ("grew", 12.5, "+12.5"), ("left", -7, "−7, gone")]
    assert [row["value"] for row in browser.rows("Instructions by function", "rows")] == [
        400, 50, 7]
    check_layout(browser)


def test_kernels_get_lines_and_mitigations_a_cost(fwdlab, browser, view):
    view(samples.kernels(fwdlab))
    points = browser.rows("The lookup time across kernels", "points")
    assert [(point["x"], point["value"] and round(point["value"])) for point in points
            if point["series"] == "routes=view4:40k mitigations=auto"] == list(
                zip((f"6.{age} ({name})" for age, name in enumerate(samples.KERNELS)),
                    (130, 150, None, 190)))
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


def test_frame_sizes_are_named_in_bytes(fwdlab, browser, view):
    view(write(fwdlab, "sizes", *(repeats(index, {"size": size}, [9e5 - index])
                                  for index, size in enumerate(("1518", "64", "1280", "1024")))))
    assert browser.texts(".role-axis-label text")[:4] == ["64", "1024", "1280", "1518"]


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
    view(ROOT / "tests/e2e/results-floods")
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


def test_a_rulesets_hits_are_drawn_and_listed(fwdlab, browser, view):
    hits = [{"file": "etc/edge.nft", "line": line, "rule": rule, "packets": count, "dropped": 0}
            for line, rule, count in ((7, "iif lo accept", 0), (8, "vmap @m", None),
                                      (9, "accept", 5))]
    view(write(fwdlab, "c", repeats(0, {"nft": "edge.nft"}, [1], rule_hits=hits)))
    assert [(row["label"], row["value"]) for row in browser.rows("The ruleset's hits", "rows")] == [
        ("edge.nft:9: accept", 5), ("edge.nft:7: iif lo accept", 0)]
    browser.click("figure button")
    assert "edge.nft:8: vmap @mnot counted" in browser.texts("dialog tr")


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
        "routes=view4:40k kernel=6.3 (debian:forky) mitigations=off"]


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


def test_a_saved_chart_says_what_it_shows(fwdlab, browser, view):
    def saved(title, name):
        browser.click("figure .actions button", 2 * browser.texts("figure h3").index(title) + 1)
        file = browser.folder / f"{name}.svg"
        browser.wait(lambda: file.exists() and file.stat().st_size)
        return file, " ".join(ElementTree.parse(file).getroot().itertext())
    view(samples.flood(fwdlab))
    _, text = saved("The flood's timeline", "the-flood-s-timeline")
    assert "The flood's timeline nft=track.nft The conntrack table filled." in text
    view(samples.kernels(fwdlab))
    file, text = saved("The cost of “mitigations”, in time per lookup",
                       "the-cost-of-mitigations-in-time-per-lookup")
    assert "against mitigations=off" in text and "Kernels and mitigations" in text
    browser.driver.get(file.as_uri())
    assert browser.run(TEXTS_ON_BARS) == [7, []]


def tooltip(browser):
    return browser.texts(".tooltip:not([hidden])")


def test_a_tooltip_comes_near_a_point_and_by_touch(fwdlab, browser, view):
    def send(method, **event):
        browser.driver.execute_cdp_cmd(f"Input.dispatch{method}Event", event)

    def tap():
        send("Touch", type="touchStart", touchPoints=[near])
        send("Touch", type="touchEnd", touchPoints=[])
    view(samples.curve(fwdlab))
    x, y = browser.run("const mark = document.querySelector('.mark-symbol.role-mark path');"
                       "mark.scrollIntoView({block: 'center'});"
                       "const box = mark.getBoundingClientRect(); return [box.right, box.top]")
    near, expected = {"x": x + 15, "y": y - 15}, ["measure=curve\n400 kpps of 400 kpps, loss 0"]
    send("Mouse", type="mouseMoved", **near)
    assert tooltip(browser) == expected
    send("Mouse", type="mouseMoved", x=1, y=1)
    assert tooltip(browser) == []
    tap()
    browser.wait(lambda: tooltip(browser) == expected)
    assert not browser.texts("dialog[open]")
    tap()
    browser.wait(lambda: browser.texts("dialog[open] h3") == ["measure=curve"])


def test_the_dialog_by_keyboard_with_its_copy_button_and_short_numbers(fwdlab, browser, view):
    view(write(fwdlab, "c", repeats(0, {"src": "random"}, [612345], sent=1234567, seconds=0.5000001,
                                    loss_ratio=0.0892674993066556, share=1 / 3)))
    assert browser.texts("h1") == ["Highest forwarding rate"]
    browser.driver.find_element("css selector", "tbody tr").send_keys(Keys.ENTER)
    assert browser.texts("dialog[open] table:last-child td") == [
        "612 kpps", "1,234,567", "0.5", "8.93%", "0.3333"]
    ActionChains(browser.driver).send_keys(Keys.ENTER).perform()
    assert not browser.texts("dialog[open]")
    browser.click("tbody tr")
    browser.click(".copyable button")
    browser.wait(lambda: browser.texts(".copyable button") == ["Copied"])
    field = browser.run("return document.querySelector('dialog')"
                        ".appendChild(document.createElement('input'))")
    field.send_keys(Keys.CONTROL, "v")
    assert field.get_property("value") == "fwdlab run measure=max src=random"


def squeezed(text):
    """A PDF breaks lines where it likes, and joins letters."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("campaign, paper", [
    pytest.param(each, paper, id=f"{name_of(each)}-{paper}",
                 marks=() if paper == "A4" and each in REFERENCES else pytest.mark.slow)
    for each in SAMPLES + [samples.wide] + REFERENCES for paper in PAPER_INCHES])
def test_nothing_is_lost_in_print(fwdlab, browser, view, campaign, paper):
    view(campaign(fwdlab) if callable(campaign) else campaign)
    charts = browser.run(TITLES_OF_CHARTS)
    pages = [squeezed(page) for page in browser.printed(paper)]
    for titles in charts:
        assert any(all(squeezed(title) in page for title in titles) for page in pages), titles
    assert not browser.run("return document.querySelector('.card > button:not([hidden])')")
    whole = "".join(pages)
    texts = Counter(map(squeezed, browser.texts("th, td, .role-axis-title text, li")))
    assert len(texts) > 3
    assert [text for text, count in texts.items() if whole.count(text) < count] == []


def test_an_rfc_2544_report(fwdlab, browser, view):
    def row(table, *keys):
        rows = browser.run("return [...document.querySelectorAll('.cells')[arguments[0]].rows].map("
                           "row => [...row.cells].map(cell => cell.textContent))", table)
        return next(dict(zip(rows[0], cells)) for cells in rows if tuple(cells[:len(keys)]) == keys)
    view(samples.rfc2544(fwdlab, duration="1s", bursts=2))
    assert row(0, "both", "1518") == {
        "direction": "both", "frame size": "1518", "frames a second": "237,500",
        "bit rate": "2.88 Gbit/s", "share of the wire": "29.2%", "theoretical maximum": "812,743",
        "all directions together": "475 kpps", "remark": ""}
    assert row(0, "one-way", "64")["theoretical maximum"] == "14,880,952"
    assert row(0, "one-way", "1280")["frames a second"] == "142,000†"
    assert row(1, "one-way", "1024")["median"] == "21.0 µs"
    assert row(2, "one-way", "1518")["100%"] == "41.6%"
    assert row(3, "64")["standard deviation"] == "14"
    assert {"1024", "1280", "1518"} <= set(browser.texts(".role-axis-label text[opacity='1']"))
    assert not re.search("NDR|PDR", browser.texts("main")[0])
    first = squeezed(browser.printed("Letter")[0])
    stated = browser.texts(".deviations td, .cautions li, .conditions td")
    assert len(stated) > 15 and [text for text in stated if squeezed(text) not in first] == []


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
    assert browser.texts(".scope")[0].startswith("This section shows 2 of its 10,000 cells.")
    assert browser.texts("h1") == ["Highest forwarding rate, by routes and src"]


def test_a_folder_of_nights_is_drawn_in_time_order_with_the_timelines_of_the_newest(
        fwdlab, browser, view):
    (fwdlab.folder / "nights").mkdir()
    rows = [{"t_ms": 1000 * i, "offered_pps": 5e5, "forwarded_pps": 5e5 - 1e5 * (i == 700),
             "loss_ratio": 0.2 * (i == 700),
             "latency_ns": {"p50": 9e3, "p99": 2e4 + 1e6 * (i == 700)}}
            for i in range(1200)]
    rates = [600e3, 606e3, 594e3, 603e3, 480e3, 486e3, 603e3, 597e3]
    for night, rate in enumerate(rates, 1):
        newest = write(fwdlab, f"nights/{9 - night}", repeats(
            0, {"measure": "load", "label": MARKUP + str(night)}, [0.99 * rate, rate / 0.99],
            timeline=rows[:3], timeline_file="timelines/whole.jsonl"), started=f"2027-01-0{night}")
    (newest / "timelines").mkdir()
    lines = map(json.dumps, [{"cell": 0, "repeat": 3, "params": {"rate": "500k"}}, *rows])
    (newest / "timelines/killed.jsonl.part").write_text("\n".join(lines)[:-9])
    view("nights")
    check_layout(browser)
    title = "The forwarding rate, measure=load"
    assert [point["value"] for point in browser.rows(title, "points")] == pytest.approx(rates)
    assert [change["campaign"] for change in browser.rows(title, "changes")] == [4, 6]
    assert f"Slower from nights/4 ({MARKUP}5)" in browser.texts(".trend figcaption p")[0]
    assert browser.texts("h3").count("The trial's timeline") == 2
    killed = {(point["panel"], point["name"]): point["value"]
              for point in browser.rows("The trial's timeline", "points") if point["t_ms"] == 700e3}
    assert killed == {("Rate", "offered"): 5e5, ("Rate", "forwarded"): 4.5e5, ("Loss", ""): 0.1,
                      ("Latency", "p50"): 9e3, ("Latency", "p99"): 1.02e6}
