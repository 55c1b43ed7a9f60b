/* The figure of a flood, or of a long load, as it unfolded. */
/* global listAt, memberAt, quantity, extent, isNumber, emulationNote, FROM_ONE_REPEAT */
/* exported timelineFigures, secondsFigure */
"use strict";

const LEAST_LOSS_DRAWN = 0.0001;

/* The core that is nearest to giving way stands for them all. */
function worstCore(sample, name, end) {
    return Array.isArray(sample[name]) && sample[name].every(isNumber) && extent(sample[name])[end];
}

function ofRouteCache(name) {
    return sample => sample.route_cache && sample.route_cache[name];
}

/* A panel's lines are read from a sample by a member's name, or by a function. */
const PANELS = [
    {title: "Rate", unit: "pps", lines: {forwarded: "forwarded_pps", offered: "offered_pps"}},
    {title: "Loss", unit: "ratio", fitted: true, lines: {"": "loss_ratio"}},
    {title: "Latency", unit: "ns", lines: {p50: "latency_ns.p50", p99: "latency_ns.p99"}},
    {title: "The DUT's CPU", unit: "ratio", lines: {"": "dut_busy_ratio"}},
    {title: "Valid traffic that survived", unit: "ratio", lines: {"": "valid_survival"}},
    {title: "Busiest core", unit: "ratio", lines: {
        idle: sample => worstCore(sample, "idle", 0),
        softirq: sample => worstCore(sample, "softirq", 1)}},
    {title: "Scheduling delay", unit: "ns", lines: {"": "userland_delay_ns"}},
    {title: "Route cache entries", unit: "count", lines: {"": ofRouteCache("entries")}},
    {title: "Route cache lookups in 100 ms", unit: "count", lines: {
        hits: ofRouteCache("hits"), misses: ofRouteCache("misses")}},
    {title: "Route cache overflows in 100 ms", unit: "count", lines: {"": ofRouteCache("overflows")}},
    {title: "Garbage collections in 100 ms", unit: "count", lines: {"": ofRouteCache("collections")}},
    {title: "Conntrack entries", unit: "count", lines: {"": "conntrack_entries"}},
    {title: "Neighbor entries", unit: "count", lines: {"": "neighbor_entries"}},
    {title: "Memory", unit: "bytes", lines: {"": "memory_bytes"}},
];

function panelPoints(panel, samples) {
    return Object.entries(panel.lines).flatMap(([name, source], line) => samples.map(sample => {
        const read = typeof source === "string" ? memberAt(sample, source) : source(sample);
        const value = isNumber(read) ? read : null;
        return {panel: panel.title, unit: panel.unit, name, line, t_ms: sample.t_ms, value,
            top: panel.unit !== "ratio" ? value || 1 : panel.fitted ? value || LEAST_LOSS_DRAWN : 1,
            tip: `${name || panel.title} at ${quantity(sample.t_ms, "ms")}: ${quantity(value, panel.unit)}`};
    }));
}

/* A table that neither grew nor shrank took no part. */
function isWorthAPanel(points) {
    const [least, most] = extent(points.map(point => point.value));
    return least < most || least === most && points[0].unit !== "count";
}

function samplesOf(cell) {
    return listAt(cell, "timeline").filter(sample => isNumber(sample.t_ms));
}

function timelinePoints(samples) {
    return PANELS.map(panel => panelPoints(panel, samples)).filter(isWorthAPanel).flat();
}

/* Its rows are seconds, or longer where the trial was. The last is drawn to its end. */
function secondsFigure(trial) {
    const rows = samplesOf(trial), last = rows[rows.length - 1] || {t_ms: 0};
    const step = rows.length > 1 ? last.t_ms - rows[rows.length - 2].t_ms : 1000;
    const samples = [...rows, {...last, t_ms: last.t_ms + step}], points = timelinePoints(samples);
    const merged = `Each step has the mean of ${quantity(step, "ms")}, and the latency of its worst second.`;
    return {
        title: "The trial's timeline", wide: true, spec: "timeline", data: {points},
        signals: {span: extent(samples.map(sample => sample.t_ms)), flood: []},
        notes: [step > 1500 && merged,
            points.some(point => point.value === null) && "A gap was not measured.", emulationNote([trial])],
    };
}

function timelineFigure(cell) {
    const isFlood = !cell.metrics.timeline_file;
    const figure = {title: isFlood ? "The flood's timeline" : "The trial's timeline", wide: true, cells: [cell]};
    if (cell.timeline_error)
        return {...figure, caption: `No timeline: ${cell.timeline_error}.`};
    if (!isFlood)
        return {...figure, ...secondsFigure(cell), caption: FROM_ONE_REPEAT};
    const samples = samplesOf(cell), points = timelinePoints(samples);
    const bordersFlood = (sample, i) => sample.phase === "flood" || i > 0 && samples[i - 1].phase === "flood";
    const flood = extent(samples.filter(bordersFlood).map(sample => sample.t_ms));
    return {
        ...figure, spec: "timeline",
        caption: `${cell.metrics.verdict || ""} ${FROM_ONE_REPEAT}`,
        data: {points},
        signals: {span: extent(samples.map(sample => sample.t_ms)), flood: flood.filter(isNumber)},
        notes: ["Shaded: the flood.", points.some(point => point.value === null) && "A gap was not measured.",
            emulationNote([cell])],
    };
}

function timelineFigures(section, cells) {
    const held = cells.filter(cell => samplesOf(cell).length);
    const choices = held.length ? held : cells.filter(cell => cell.timeline_error).slice(0, 1);
    const [worst] = extent(choices.map(cell => cell.metrics.valid_survival));
    const first = Math.max(0, choices.findIndex(cell => cell.metrics.valid_survival === worst));
    return [choices.length && {choices, first, of: timelineFigure}];
}
