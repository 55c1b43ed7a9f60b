/* The figures and tables of RFC 2544's section 26, which take the place of the usual ones. */
/* global report, lineChart, firstOf, SERIES_MAX, estimateOf, labelOf, quantity, groupBy, isNumber, memberAt,
   listAt, tableOf, keyColumns, repeatsText, remarkText, sizesOf, distinct, emulationNote */
/* exported standardParts */
"use strict";

const WIRE_OVERHEAD_BYTES = 20; // the preamble and the gap between frames
const REFERENCE_BPS = 1e10; // stands in for the speed that a virtual link lacks
const FLAG = "†";
const STEPS = [100, 90, 80, 70, 60, 50, 40, 30, 20, 10];
const REMARKS = {title: "remark", className: "remark", text: cell => remarkText({...cell, against: null})};
const SIZE_AXIS = {key: "size", title: "frame size",
    of: ({params}) => ({text: params.size || "", number: Number(params.size)})};

function isBothWays(cell) {
    return ["both", "reply"].includes(cell.params.direction);
}

/* Records hold the sum of both directions, which get equal loads. */
function eachWay(cell, pps) {
    return isNumber(pps) ? pps / (isBothWays(cell) ? 2 : 1) : null;
}

function linkBps(cell) {
    return memberAt(cell, "tester.link_bps");
}

function frameBytes(cell) {
    return cell.metrics.frame_bytes || Number(cell.params.size);
}

function maximumPps(cell) {
    return (linkBps(cell) || REFERENCE_BPS) / 8 / (frameBytes(cell) + WIRE_OVERHEAD_BYTES);
}

function otherAxes(section) {
    return section.freeAxes.filter(axis => axis.key !== "size");
}

function figureText(value, unit) {
    if (!isNumber(value))
        return "";
    if (unit === "wire")
        return quantity(Number(value.toPrecision(3)), "ratio");
    return unit === "whole" ? Math.floor(value).toLocaleString("en") : quantity(value, unit);
}

function numberColumn(title, text, legend) {
    return {title, className: "number", text, legend};
}

function metricColumn(title, path, unit, legend) {
    return numberColumn(title, cell => cell.texts[path] || figureText(memberAt(cell.metrics, path), unit), legend);
}

/* A row for each size, in the order of the other keys. */
function sizeTable(section, cells, heading, caption, columns) {
    const sizes = sizesOf(SIZE_AXIS, cells), place = cell => sizes.indexOf(SIZE_AXIS.of(cell).text);
    const rows = [...groupBy(cells, cell => labelOf(cell, otherAxes(section))).values()]
        .flatMap(members => members.sort((a, b) => place(a) - place(b)));
    return tableOf(heading, caption, rows, [...keyColumns([...otherAxes(section), SIZE_AXIS]),
        numberColumn("n", cell => (cell.n !== 1 || cell.left_out.length || section.measure === "burst") &&
            repeatsText(cell)), ...columns]);
}

/* `pointOf` gives a cell's estimate, and `more` are points of a further line. */
function sizeFigure(section, cells, {title, caption, y, pointOf, more = [], notes = []}) {
    const [lines, note] = firstOf([...groupBy(cells, cell => labelOf(cell, otherAxes(section)) || "measured")],
        SERIES_MAX - 1, "lines");
    const order = sizesOf(SIZE_AXIS, cells);
    const points = [...lines.flatMap(([series, members]) =>
        members.map(cell => ({...pointOf(cell), series, x: SIZE_AXIS.of(cell).text}))), ...more];
    const series = distinct(points.map(point => point.series));
    points.sort((a, b) => order.indexOf(a.x) - order.indexOf(b.x));
    return points.some(point => point.value > 0) && {title, caption, cells,
        ...lineChart(points, {title: "frame size, bytes", order}, {...y, series}, [note, ...notes])};
}

function throughputPoint(cell) {
    const {value, low, high, bound, emulated, tip} = estimateOf(cell, "ndr_pps");
    return {cell, value: eachWay(cell, value), low: eachWay(cell, low), high: eachWay(cell, high), bound, emulated,
        flagged: Boolean(cell.contradiction),
        tip: [tip + (isBothWays(cell) ? ", both directions together" : ""), cell.contradiction].join("\n").trim()};
}

function throughputFigure(section, cells) {
    const wired = [...groupBy(cells.filter(cell => linkBps(cell) && frameBytes(cell)), cell => cell.params.size)];
    const more = wired.map(([x, [cell]]) => ({x, series: "theoretical maximum", value: maximumPps(cell),
        tip: `theoretical maximum at ${x} bytes\n${quantity(maximumPps(cell), "pps")}`}));
    return sizeFigure(section, cells, {
        title: "Throughput against frame size", caption: "The highest rate at which no frame was lost.",
        y: {title: "frames a second in each direction", unit: "pps"}, pointOf: throughputPoint, more,
        notes: [cells.some(cell => cell.contradiction) && `${FLAG} Other trials contradict it; see the table.`]});
}

/* The standard's throughput is at most the link's, so one that fills the link is no lower bound. */
function throughputTable(section, cells) {
    const scaled = (factor, unit) => cell => {
        const {value, bound} = throughputPoint(cell), text = isNumber(value) && figureText(value * factor(cell), unit);
        const sign = bound && cell.metrics.ndr_limited_by !== "link" ? "≥" : "";
        return text && sign + text + (cell.contradiction ? FLAG : "");
    };
    const isWired = cells.every(cell => !cell.n || linkBps(cell));
    return sizeTable(section, cells, "Throughput", "In each direction, unless a column says otherwise.", [
        numberColumn("frames a second", scaled(() => 1, "whole")),
        numberColumn("bit rate", scaled(cell => 8 * frameBytes(cell), "bps"),
            "bit rate: of the frames with their FCS. The wire also carries 20 bytes of preamble and gap for each."),
        numberColumn(isWired ? "share of the wire" : "share of 10 GbE", scaled(cell => 1 / maximumPps(cell), "wire"),
            !isWired && "A virtual link has no speed, so 10 Gbit/s Ethernet stands in for comparison."),
        numberColumn(isWired ? "theoretical maximum" : "theoretical maximum of 10 GbE",
            cell => cell.n && figureText(maximumPps(cell), "whole")),
        metricColumn("all directions together", "ndr_pps", "pps"),
        REMARKS,
    ]);
}

function latencyPath(cell, rest) {
    return `${memberAt(cell.metrics, "hardware_latency_at.100") ? "hardware_" : ""}latency_at.${rest}`;
}

function latencyFigureAtThroughput(section, cells) {
    return sizeFigure(section, cells, {
        title: "Latency at the throughput", caption: "The median; of two directions that were timed, the slower.",
        y: {title: "latency", unit: "ns"}, pointOf: cell => estimateOf(cell, latencyPath(cell, "100.p50"), "ns")});
}

function latencyTable(section, cells) {
    const at = (title, rest) => numberColumn(title, cell =>
        figureText(memberAt(cell.metrics, latencyPath(cell, rest)), "ns"));
    const way = (title, place) => numberColumn(title, cell => latencyPath(cell, "") === "latency_at." &&
        figureText(memberAt(listAt(cell.metrics, "latency_by_direction")[place], "p50"), "ns"));
    return sizeTable(section, cells, "Latency", "At the throughput, unless a share of it is named.", [
        numberColumn("load in each direction", cell =>
            figureText(eachWay(cell, estimateOf(cell, "pdr_pps").value), "pps")),
        at("min", "100.min"), at("median", "100.p50"), at("p99", "100.p99"), at("max", "100.max"),
        way("median, forward", 0), way("median, back", 1),
        metricColumn("loss", "latency_loss_at.100", "ratio",
            "loss: in the latency trial, which is twice as long as those that found the throughput."),
        at("median at 90%", "90.p50"), at("at 50%", "50.p50"), at("at 10%", "10.p50"),
        metricColumn("tester's share", "tester_latency_ns.p50", "ns"),
    ]);
}

function lossFigureBySize(cells, label) {
    const order = sizesOf(SIZE_AXIS, cells);
    const [shown, note] = firstOf(order.flatMap(size => cells.filter(cell => SIZE_AXIS.of(cell).text === size)),
        SERIES_MAX, "sizes");
    const seriesOf = cell => `${cell.params.size} bytes`;
    const points = shown.flatMap(cell => STEPS.map(step => ({...estimateOf(cell, `loss_at.${step}`),
        series: seriesOf(cell), x: step / 100})).filter(point => isNumber(point.value)));
    return points.length && {
        title: label ? `Frame loss rate, with ${label}` : "Frame loss rate", cells: shown,
        caption: "The load falls in steps of 10% until two trials in a row lose nothing.",
        ...lineChart(points, {title: "load, as a share of the highest", unit: "ratio", linear: true},
            {title: "frames lost", unit: "ratio", domain: [0, 1], series: distinct(shown.map(seriesOf))},
            [note, emulationNote(shown)]),
    };
}

function lossTable(section, cells) {
    const highest = cell => eachWay(cell, cell.metrics.offered_pps);
    return sizeTable(section, cells, "Frame loss", "The share of the frames that was lost at each share of the load.", [
        ...STEPS.map(step => numberColumn(`${step}%`, cell => cell.texts[`loss_at.${step}`] ||
            memberAt(cell.metrics, `loss_at.${step}`) === null && "spoiled")),
        numberColumn("highest load, each direction", cell => figureText(highest(cell), "pps")),
        numberColumn("of the wire", cell => cell.n && linkBps(cell) &&
            figureText(highest(cell) / maximumPps(cell), "wire")),
        metricColumn("forwarded of it, all directions", "forwarded_pps", "pps"),
        REMARKS,
    ]);
}

function burstTable(section, cells) {
    return sizeTable(section, cells, "The longest burst without loss", "From n searches.", [
        metricColumn("frames, mean", "burst_frames", "whole"),
        ...["min", "max", "standard deviation"].map((title, i) =>
            numberColumn(title, cell => cell.spread && figureText(cell.spread[i], "count"))),
        metricColumn("rate of the burst", "burst_pps", "pps"),
        metricColumn("buffer, frames", "buffer_frames", "whole"),
        metricColumn("buffer time", "buffer_ns", "ns",
            "buffer time: how long the DUT could stall at that rate without loss, as in RFC 9004."),
        REMARKS,
    ]);
}

const STANDARD_PARTS = new Map(Object.entries({
    throughput: {title: "Throughput and latency (§ 26.1, 26.2)", tables: [throughputTable, latencyTable],
        figures: (section, cells) => [throughputFigure(section, cells), latencyFigureAtThroughput(section, cells)]},
    curve: {title: "Frame loss rate (§ 26.3)", tables: [lossTable],
        figures: (section, cells) => [...groupBy(cells, cell => labelOf(cell, otherAxes(section)))]
            .slice(0, SERIES_MAX).map(([label, members]) => lossFigureBySize(members, label))},
    burst: {title: "Back-to-back frames (§ 26.4)", tables: [burstTable], figures: () => []},
}));

/* The section's `title`, `figures` and `tables`, if this is an RFC 2544 report and that is one of its tests. */
function standardParts(section) {
    return report.deviations && STANDARD_PARTS.get(section.measure);
}
