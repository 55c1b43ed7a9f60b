/* Turns estimates into the data of the two general specs, bars and lines, and explains their marks. */
/* global vegaModules, extent, distinct, groupBy, isNumber */
/* exported barChart, lineChart, firstOf, repeatsCaption, emulationNote, FROM_ONE_REPEAT, ROWS_MAX, SERIES_MAX */
"use strict";

const FROM_ONE_REPEAT = "From the repeat nearest the median.";
const ROWS_MAX = 24;
const SERIES_MAX = 8;
const CROSS_WIDTH = 12; // of the mark for a cell with no result, in pixels
const MARKED_POINTS_MAX = 400;
const INTERVAL_REACH = 1.5; // two repeats can give an interval that would dwarf every value
const NOISE_REACH = 50; // but where nothing is proven, the intervals are what there is to see

/* As many items as a chart has room for, and a note if that is not all. */
function firstOf(items, most, noun) {
    return [items.slice(0, most),
        items.length > most && `The first ${most} of ${items.length} ${noun}; see the menus above.`];
}

/* From zero, so that lengths can be compared. */
function linearDomain(marks, unit) {
    const [least, most] = extent([0, ...marks.map(mark => mark.value)]);
    const [low, high] = extent([least, most, ...marks.flatMap(mark => [mark.low, mark.high])]);
    const reach = (marks.every(mark => mark.tone === "not proven") ? NOISE_REACH : INTERVAL_REACH) * (most - least);
    const top = Math.min(high, least + reach, unit === "ratio" ? 1 : Infinity);
    const bottom = Math.max(low, most - reach);
    return vegaModules.scale.scale("linear")().domain(top > bottom ? [bottom, top] : [0, 1]).nice().domain();
}

function decades(values) {
    const [least, most] = extent(values).map(Math.log10);
    const first = Math.floor(least), last = Math.max(Math.ceil(most), first + 1);
    return Array.from({length: last - first + 1}, (_, i) => 10 ** (first + i));
}

function notesFor(marks, [bottom, top]) {
    const has = test => marks.some(test);
    return [
        has(mark => mark.bound) && "Triangle: a lower bound; the DUT was not the limit.",
        has(mark => mark.emulated) && "Hollow: emulated, not the figure of hardware.",
        has(mark => isNumber(mark.low) && (mark.low < bottom || mark.high > top)) &&
            "Dotted: the interval goes on beyond the chart.",
    ];
}

/* A row has a `label` and a `text`, and is an estimate or else has `parts` to stack. */
function barChart(rows, unit, axisTitle, notes = [], fixedDomain) {
    rows.forEach((row, place) => Object.assign(row, {place}));
    const parts = rows.flatMap(row => (row.parts || [{...row, start: 0, series: ""}])
        .filter(part => isNumber(part.value)).map(part => ({...part, place: row.place})));
    const domain = fixedDomain || linearDomain(rows, unit);
    return {
        spec: "bars",
        data: {rows, parts},
        signals: {unit, axisTitle, domain, legend: parts.some(part => part.series)},
        notes: [...notesFor(rows, domain), ...notes],
    };
}

function horizontal(points, x) {
    const values = distinct(points.map(point => point.x));
    if (!x.unit)
        return {type: "point", domain: x.order || values, ticks: x.order || values};
    const [least, most] = extent(values);
    if (x.linear || least <= 0 || most < 20 * least)
        return {type: "linear", domain: [0, 1.04 * most || 1], ticks: null};
    return {type: "log", domain: [least / 1.3, most * 1.3],
        ticks: values.length <= 10 ? values.sort((a, b) => a - b) :
            decades(values).filter(tick => tick >= least && tick <= most)};
}

function vertical(points, y) {
    if (!y.log)
        return {type: "linear", domain: y.domain || linearDomain(points, y.unit), ticks: null};
    const ticks = decades(points.map(point => point.value));
    return {type: "log", domain: extent(ticks), ticks};
}

/* Points at the same place would hide each other's intervals. */
function spreadOut(points) {
    const series = distinct(points.map(point => point.series));
    for (const point of points)
        point.shift = 4 * (series.indexOf(point.series) - (series.length - 1) / 2);
    for (const crosses of groupBy(points.filter(point => point.value === null), point => point.x).values())
        crosses.forEach((point, i) => Object.assign(point, {shift: CROSS_WIDTH * (i - (crosses.length - 1) / 2)}));
}

/* A point is an estimate with a `series` and an `x`. An axis has a `title`, and a `unit` unless its
 * values are names. */
function lineChart(points, x, y, notes = []) {
    const across = horizontal(points, x), up = vertical(points, y);
    const dense = points.length > MARKED_POINTS_MAX;
    if (x.unit)
        points.sort((a, b) => a.x - b.x);
    else
        spreadOut(points);
    return {
        spec: "lines",
        types: {x: across.type, y: up.type},
        data: {points},
        signals: {across: {...x, ...across}, up: {...y, ...up}, dense,
            series: y.series || distinct(points.map(point => point.series)),
            legend: points.some(point => point.series)},
        notes: [...notesFor(points, up.domain), ...notes,
            points.some(point => point.value === null) && "× on the axis: invalid, failed or skipped."],
    };
}

function emulationNote(cells) {
    return cells.some(cell => cell.emulated) && "Emulated: not the figures of hardware.";
}

function repeatsCaption(cells, path) {
    const kind = cells.some(cell => cell.means[path]) ? "Means" : "Medians";
    return cells.some(cell => cell.n > 1) ? `${kind} of the repeats, with 95% intervals.` :
        "One repeat of each, so there are no intervals.";
}
