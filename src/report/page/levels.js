/* Figures of a measure's main results: their levels, their trends, and what each key costs. */
/* global report, barChart, lineChart, firstOf, ROWS_MAX, SERIES_MAX, cellsWith, estimateOf, labelOf,
   shortLabelOf, memberAt, extent,
   repeatsCaption, intervalText, quantity, capital, distinct, groupBy, isNumber */
/* exported levelFigures, costFigures */
"use strict";

const AXIS_TITLES = {routes: "table size", size: "frame size", rate: "load"};
const WHOLE = [0, 1];
const POINTS_FOR_A_TREND = 3;
const VISIBLE_SHARE = 0.05;
const NAMED_SIZES_MAX = 10; // more go on a scale

/* In ascending order, with imix last. */
function sizesOf(axis, cells) {
    const sizes = new Map(cells.map(axis.of).map(({text, number}) => [text, number || Number.MAX_VALUE]));
    return [...sizes.keys()].sort((a, b) => sizes.get(a) - sizes.get(b));
}

/* Kernels follow each other, and numbers of one kind lie on a scale. */
function isTrend(axis, cells) {
    const values = distinct(cells.map(axis.of));
    if (axis.key === "kernel")
        return values.length > 1 && values.length <= ROWS_MAX;
    return axis.key !== "seed" && values.every(value => isNumber(value.number)) &&
        [...groupBy(values, value => value.kind).values()].some(kin => kin.length >= POINTS_FOR_A_TREND);
}

/* The cells that a figure of `path` is about: those that have it, and those that should. */
function cellsFor(cells, path) {
    const measured = new Set(cellsWith(cells, path));
    return cells.filter(cell => measured.has(cell) || cell.status !== "ok");
}

function trendFigure(section, cells, path, axis) {
    const {noun, label, unit} = report.metrics[path];
    const order = axis.key === "size" && sizesOf(axis, cells);
    const byName = axis.key === "kernel" || order && order.length <= NAMED_SIZES_MAX;
    const others = section.freeAxes.filter(other => other !== axis);
    const kinds = byName ? [] : distinct(cells.map(cell => axis.of(cell).kind));
    const seriesOf = cell => `${kinds.length > 1 ? axis.of(cell).kind : ""} ${labelOf(cell, others)}`.trim();
    const [lines, note] = firstOf([...groupBy(cells, seriesOf)], SERIES_MAX, "lines");
    const points = lines.flatMap(([series, members]) => members.map(cell =>
        ({...estimateOf(cell, path), series, x: byName ? axis.of(cell).text : axis.of(cell).number})));
    if (order && byName)
        points.sort((a, b) => order.indexOf(a.x) - order.indexOf(b.x));
    const name = AXIS_TITLES[axis.key] || axis.title;
    const x = byName ? {title: name, order} :
        {title: name, unit: {size: "whole", rate: "pps"}[axis.key] || "count"};
    return {
        title: `${capital(noun)} ${axis.key === "kernel" ? "across kernels" : `against ${name}`}`,
        caption: repeatsCaption(cells, path),
        cells: points.map(point => point.cell),
        ...lineChart(points, x, {title: label, unit, series: lines.map(([series]) => series)}, [note]),
    };
}

function barFigure(cells, path) {
    const {noun, label, unit} = report.metrics[path];
    const [shown, note] = firstOf(cells, ROWS_MAX, "cells");
    const rows = shown.map(cell => ({...estimateOf(cell, path), label: cell.label}));
    return {title: capital(noun), caption: repeatsCaption(shown, path), cells: shown,
        ...barChart(rows, unit, label, [note], unit === "ratio" && WHOLE)};
}

/* A side result whose cells all read alike says no more than its column of the table. */
function isWorthDrawing(cells, path) {
    const shown = cells.filter(cell => cell.texts[path]);
    const [least, most] = extent(shown.map(cell => memberAt(cell.metrics, path)));
    return distinct(shown.map(cell => cell.texts[path])).length > 1 &&
        (report.metrics[path].unit !== "ratio" || most - least >= VISIBLE_SHARE);
}

function levelFigures(section, cells) {
    if (section.cells.length === 1 && section.cells[0].n === 1)
        return []; // a lone bar with no interval adds nothing to the finding
    const headlines = distinct(cells.map(cell => cell.headline).filter(Boolean));
    const others = section.view.columns.filter(path => report.metrics[path].charted && isWorthDrawing(cells, path));
    const paths = distinct([...headlines, ...others]);
    return paths.flatMap(path => {
        const members = cellsFor(cells, path);
        const trends = section.freeAxes.filter(axis => isTrend(axis, members) &&
            !(path === "forwarded_pps" && axis.key === "rate")); // traffic.js draws that
        return trends.length ? trends.map(axis => trendFigure(section, members, path, axis)) :
            [barFigure(members, path)];
    });
}

function costRow(section, change, unit, axes) {
    const [value, low, high] = change.cost;
    const cell = section.cells[change.after], before = section.cells[change.before];
    const verdict = ["noisy", "same"].includes(change.verdict) ? "not proven" : change.verdict;
    const text = `${value > 0 ? "+" : ""}${quantity(value, unit)}, ${verdict}`;
    const interval = intervalText(low, high, unit);
    return {cell, value, low, high: isNumber(low) && high === null ? Number.MAX_VALUE : high, text,
        label: shortLabelOf(cell, axes), tone: verdict, emulated: unit === "ns" && (cell.emulated || before.emulated),
        tip: `${cell.label}\nagainst ${before.label}\n${text}${interval && `\n95% interval: ${interval}`}`};
}

function costFigure(section, axis, changes, unit) {
    const [shown, note] = firstOf(changes, ROWS_MAX, "pairs");
    const {each} = section.view;
    const what = unit === "ns" ? "time" : "instructions";
    const baseline = labelOf(section.cells[changes[0].before], [axis]);
    const candidates = shown.map(change => section.cells[change.after]);
    const varying = section.freeAxes.filter(other => distinct(candidates.map(other.of)).length > 1);
    const subject = varying.includes(axis) ? "Against" : `${labelOf(candidates[0], [axis])} against`;
    const rows = shown.map(change => costRow(section, change, unit, varying.length ? varying : [axis]));
    const basis = distinct(shown.map(change => report.metrics[change.metric].noun)).join(" or ");
    return {
        title: `The cost of “${axis.title}”, in ${what} per ${each}`,
        caption: `${subject} ${baseline}, from the means of ${basis}.`,
        cells: distinct(shown.flatMap(change => [section.cells[change.before], section.cells[change.after]])),
        ...barChart(rows, unit, `added ${what} per ${each}`, [note]),
    };
}

/* Trends on a scale speak for themselves. Kernels have a figure already, so come last.
 * A key's only comparison is among the findings, and is not drawn if it is all noise. */
function costFigures(section, cells) {
    const chosen = new Set(cells);
    const axes = [
        ...section.freeAxes.filter(axis => axis.key !== "kernel" && !isTrend(axis, section.cells)),
        ...section.freeAxes.filter(axis => axis.key === "kernel"),
    ];
    return axes.flatMap(axis => {
        const changes = axis.changes.filter(change =>
            isNumber(change.cost[0]) && chosen.has(section.cells[change.after]) &&
            (axis.changes.length > 1 || change.verdict !== "noisy" || axis.key === "mitigations"));
        return [...groupBy(changes, change => report.metrics[change.metric].unit === "work" ? "work" : "ns")]
            .map(([unit, members]) => costFigure(section, axis, members, unit));
    });
}
