/* The figure of a flood as it unfolded. */
/* global listAt, quantity, extent, isNumber, emulationNote, FROM_ONE_REPEAT */
/* exported timelineFigures */
"use strict";

/* The core that is nearest to giving way stands for them all. */
function worstCore(sample, name, end) {
    return Array.isArray(sample[name]) && sample[name].every(isNumber) && extent(sample[name])[end];
}

/* A panel's lines are read from a sample by a member's name, or by a function. */
const PANELS = [
    {title: "Rate", unit: "pps", lines: {forwarded: "forwarded_pps", offered: "offered_pps"}},
    {title: "Valid traffic that survived", unit: "ratio", lines: {"": "valid_survival"}},
    {title: "Busiest core", unit: "ratio", lines: {
        idle: sample => worstCore(sample, "idle", 0),
        softirq: sample => worstCore(sample, "softirq", 1)}},
    {title: "Scheduling delay", unit: "ns", lines: {"": "userland_delay_ns"}},
    {title: "Conntrack entries", unit: "count", lines: {"": "conntrack_entries"}},
    {title: "Neighbor entries", unit: "count", lines: {"": "neighbor_entries"}},
    {title: "Memory", unit: "bytes", lines: {"": "memory_bytes"}},
];

function panelPoints(panel, samples) {
    return Object.entries(panel.lines).flatMap(([name, source], line) => samples.map(sample => {
        const read = typeof source === "string" ? sample[source] : source(sample);
        const value = isNumber(read) ? read : null;
        return {panel: panel.title, unit: panel.unit, name, line, t_ms: sample.t_ms, value,
            top: panel.unit === "ratio" ? 1 : value || 1,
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

function timelineFigure(cell) {
    const figure = {title: "The flood's timeline", wide: true, cells: [cell]};
    if (cell.timeline_error)
        return {...figure, caption: `No timeline: ${cell.timeline_error}.`};
    const samples = samplesOf(cell);
    const points = PANELS.map(panel => panelPoints(panel, samples))
        .filter(isWorthAPanel).flat();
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
