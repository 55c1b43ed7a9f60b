/* Figures of the inside of one run: lookup histograms, a ruleset's hits and the kernel's profile. */
/* global barChart, firstOf, ROWS_MAX, SERIES_MAX, memberAt, listAt, quantity, extent, groupBy, counted,
   isNumber, emulationNote, FROM_ONE_REPEAT */
/* exported insideFigures */
"use strict";

function binsOf(cell, place) {
    const {start_ns, width_ns, counts, above} = cell.metrics.histogram;
    const total = counts.reduce((sum, count) => sum + count, above || 0), tallest = extent(counts)[1];
    return counts.map((count, bin) => {
        const from = start_ns + bin * width_ns, to = from + width_ns;
        return {cell, place, from, to, count, height: count / tallest, tip:
            `${quantity(from, "ns")} to ${quantity(to, "ns")}: ${quantity(count / total, "ratio")}`};
    });
}

function hasHistogram(cell) {
    const counts = memberAt(cell.metrics, "histogram.counts");
    return Array.isArray(counts) && counts.every(isNumber) && counts.some(count => count > 0) &&
        isNumber(cell.metrics.histogram.start_ns) && isNumber(cell.metrics.histogram.width_ns);
}

function histogramFigure(cells) {
    const [shown, note] = firstOf(cells.filter(hasHistogram), SERIES_MAX, "cells");
    const rows = shown.map((cell, place) =>
        ({place, label: cell.label, median: memberAt(cell.metrics, "lookup_ns.p50")}));
    return rows.length && {
        title: "How lookup times are spread", cells: shown, spec: "histogram",
        caption: `${FROM_ONE_REPEAT} Each is scaled to its tallest bin; the slowest 1% may be left out.`,
        data: {rows, bins: shown.flatMap(binsOf)},
        notes: ["The dark line is the median.", note, emulationNote(shown)],
    };
}

/* A function keeps its color from one graph to the next. */
function shadeOf(name) {
    return [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 997, 7) / 997;
}

function flameFigure(cell) {
    const figure = {title: "Flame graph of the DUT's kernel", wide: true, cells: [cell]};
    if (!cell.flame)
        return {...figure, caption: `No graph: ${cell.flame_error}.`};
    const {samples} = cell.flame;
    const frames = cell.flame.frames.map(([name, depth, start, count]) => ({
        name, depth, from: start / samples, to: (start + count) / samples, shade: shadeOf(name),
        tip: `${name}\n${quantity(count / samples, "ratio")}, ${counted(count, "sample")}`}));
    return {
        ...figure, spec: "flame", data: {frames},
        caption: `${counted(samples, "sample")}; callers are above. Click a frame to zoom in, and the top one ` +
            `to zoom out. ${FROM_ONE_REPEAT}`,
        signals: {levels: groupBy(frames, frame => frame.depth).size},
        notes: [emulationNote([cell])],
    };
}

function symbolsOf(cell) {
    return listAt(cell.metrics, "profile.top").filter(({share}) => isNumber(share));
}

function symbolFigure(cell) {
    const rows = symbolsOf(cell).slice(0, ROWS_MAX / 2).map(({symbol, share}) =>
        ({label: String(symbol), value: share, text: quantity(share, "ratio"), emulated: cell.emulated}));
    return {title: "Where the kernel spent its time", caption: FROM_ONE_REPEAT, cells: [cell],
        ...barChart(rows, "ratio", "share of the samples")};
}

function rulesOf(cell) {
    return listAt(cell.metrics, "rule_hits").filter(({packets}) => isNumber(packets));
}

function ruleLabel({file, line, rule}) {
    return `${String(file).replace(/.*\//, "")}:${line}: ${rule}`;
}

function ruleFigure(cell) {
    const all = rulesOf(cell).sort((a, b) => b.packets - a.packets);
    const rows = all.slice(0, ROWS_MAX).map(rule => ({cell, label: ruleLabel(rule), value: rule.packets,
        text: rule.packets.toLocaleString("en") + (rule.dropped ? ", dropped" : ""), tip: ruleLabel(rule)}));
    return {title: "The ruleset's hits", cells: [cell],
        caption: "From a further trial with a counter in each rule. Command and DUT lists every rule in order.",
        ...barChart(rows, "count", "frames that matched",
            [all.length > ROWS_MAX && `The ${ROWS_MAX} busiest of ${counted(all.length, "rule")}.`])};
}

function insideFigures(section, cells) {
    const choice = (choices, of) => choices.length && {choices, of};
    return [
        histogramFigure(cells),
        choice(cells.filter(cell => rulesOf(cell).length), ruleFigure),
        choice(cells.filter(cell => symbolsOf(cell).length), symbolFigure),
        choice(cells.filter(cell => cell.flame || cell.flame_error), flameFigure),
    ];
}
