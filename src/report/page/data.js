/* The data that fwdlab wrote (see document.c), and what every figure asks of it. */
/* global embedded, groupBy, isNumber, quantity */
/* exported report, loadReport, memberAt, listAt, labelOf, shortLabelOf, estimateOf, intervalText, cellsWith */
"use strict";

const report = {};

function memberAt(object, path) {
    return path.split(".").reduce((within, name) => within ? within[name] : undefined, object);
}

/* Records may hold anything, so what should be a list is checked. */
function listAt(object, path) {
    const list = memberAt(object, path);
    return Array.isArray(list) ? list.filter(item => item !== null) : [];
}

/* "KEY=VALUE KEY=VALUE" */
function labelOf(cell, axes) {
    return axes.map(axis => `${axis.title}=${axis.of(cell).text}`).join(" ");
}

/* The same, less the keys that nobody asked for in this cell, unless that is all of them. */
function shortLabelOf(cell, axes) {
    return labelOf(cell, axes.filter(axis => !cell.implied.includes(axis.key))) || labelOf(cell, axes);
}

/* Cells that are alike, as in rules={0,1,0}, are numbered. */
function nameCells(section) {
    const groups = groupBy(section.cells, cell => shortLabelOf(cell, section.freeAxes));
    for (const [label, cells] of groups) {
        cells.forEach((cell, i) => {
            cell.label = (label || `measure=${section.measure}`) + (i ? ` (${i + 1})` : "");
        });
    }
}

function prepareSection(section) {
    const {cells, shared} = section;
    for (const cell of cells) {
        for (const name of Object.keys(shared))
            cell[name] = cell[name] && {...shared[name], ...cell[name]};
    }
    for (const axis of section.axes) {
        const values = new Map(axis.values.map(value => [value.value, value]));
        axis.of = cell => values.get(cell.params[axis.key] || "") || {text: cell.params[axis.key]};
    }
    section.freeAxes = section.axes.filter(axis => axis.free);
    nameCells(section);
}

function loadReport() {
    Object.assign(report, embedded("data"));
    report.sections.forEach(prepareSection);
}

function cellsWith(cells, path) {
    return cells.filter(cell => isNumber(memberAt(cell.metrics, path)));
}

function intervalText(low, high, unit) {
    if (!isNumber(low) || !isNumber(high))
        return "";
    return low === high ? "no spread" : `${quantity(low, unit)} to ${quantity(high, unit)}`;
}

/* A cell's mean or median for a chart, with all that qualifies it. */
function estimateOf(cell, path, unit = report.metrics[path].unit) {
    const [value, low = null, high = null] =
        cell.means[path] || [memberAt(cell.metrics, path), ...cell.intervals[path] || []];
    if (!isNumber(value))
        return {cell, value: null, text: cell.status, tip: `${cell.label}\n${cell.status}: ${cell.reason}`};
    const bound = cell.lower_bounds.includes(path);
    const emulated = cell.emulated && !path.startsWith("instructions.");
    const text = cell.texts[path] || (bound ? "≥" : "") + quantity(value, unit);
    const tip = [cell.label, text + (emulated ? ", emulated" : ""),
        isNumber(low) && `95% interval: ${intervalText(low, high, unit)}`].filter(Boolean).join("\n");
    return {cell, path, value, low, high, bound, emulated, text, tip};
}
