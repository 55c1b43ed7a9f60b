/* The table under a section's figures: a row for each cell, as in fwdlab show. */
/* global report, element, button, counted, distinct, intervalText, estimateOf, showDetails */
/* exported cellTable, tableOf, keyColumns */
"use strict";

const ROWS_AT_A_TIME = 100;

function repeatsText(cell) {
    const all = cell.n + cell.left_out.length;
    return !cell.n ? cell.status : cell.n === all ? String(all) : `${cell.n}/${all}`;
}

function remarkText(cell) {
    const left = cell.left_out[cell.left_out.length - 1];
    const note = cell.metrics.verdict ? "" : cell.note; // a flood's is its timeline's caption
    return [cell.contradiction && `† ${cell.contradiction}`, note, cell.against && cell.against.remark,
        left && [left.status, left.reason].filter(Boolean).join(": ")].filter(Boolean).join(" ");
}

function intervalColumn(path) {
    return {title: "95% interval", className: "number", text: cell => {
        const {low, high} = estimateOf(cell, path);
        return cell.headline === path ? intervalText(low, high, report.metrics[path].unit) : "";
    }};
}

function metricColumns(path) {
    const {label, legend} = report.metrics[path];
    return [{title: label, legend, className: "number", text: cell => cell.texts[path]}, intervalColumn(path)];
}

function changeColumns(section) {
    const column = (title, name, className = "number") =>
        ({title, className, text: cell => cell.against && cell.against[name]});
    return [
        {...column("change", "change"), legend: "change: against the first cell with the same lab and clock."},
        column("its interval", "interval"), column(`ns/${section.view.each}`, "ns"), column("verdict", "verdict", ""),
    ];
}

function keyColumns(axes) {
    return axes.map(axis => ({title: axis.title, isKey: axis.free !== false, text: cell => axis.of(cell).text}));
}

function columnsFor(section, cells) {
    const names = distinct(cells.flatMap(cell => Object.keys(cell.texts)));
    const paths = section.view.columns.filter(path => names.includes(path));
    const leading = 1 + paths.findIndex(path => cells.some(cell => cell.headline === path));
    return [
        ...keyColumns([...section.freeAxes, ...section.axes.filter(axis => !axis.free)]),
        {title: "n", className: "number", text: repeatsText},
        {title: "DUT", text: cell => cell.emulated && "emulated"},
        ...paths.slice(0, leading).flatMap(metricColumns),
        ...changeColumns(section),
        ...paths.slice(leading).flatMap(metricColumns),
        ...names.filter(name => !report.metrics[name]).map(name => ({title: name, text: cell => cell.texts[name]})),
        {title: "gave way", text: cell => cell.metrics.gave_way},
        {title: "remark", className: "remark", text: remarkText},
    ];
}

/* The key goes down on the row, and would otherwise go on to press the dialog's Close. */
function cellRow(cell, columns) {
    const open = () => showDetails(cell.label, [cell]);
    const onkeydown = event => {
        if (event.key !== "Enter")
            return;
        event.preventDefault();
        open();
    };
    return element("tr", {className: cell.status, tabIndex: 0, onclick: open, onkeydown},
        columns.map(({className = "", text}) => element("td", {className}, text(cell))));
}

/* A column has a `title` and a `text(cell)`, and perhaps a `className` and a `legend`. Those with `isKey`
 * come first. Those with nothing in them are left out. */
function tableOf(heading, caption, cells, offered) {
    const columns = offered.filter(column => cells.some(column.text)), body = element("tbody");
    const more = button("", () => addRows(ROWS_AT_A_TIME));

    function addRows(count) {
        for (const cell of cells.slice(body.rows.length, body.rows.length + count))
            body.append(cellRow(cell, columns));
        more.textContent = `Show more (${counted(cells.length - body.rows.length, "cell")} left)`;
        more.hidden = body.rows.length === cells.length;
    }

    addRows(ROWS_AT_A_TIME);
    const head = element("tr", {}, columns.map(({className = "", title}) => element("th", {className}, title)));
    const forPaper = {keyCount: columns.filter(column => column.isKey).length, showAll: () => addRows(Infinity)};
    return element("div", {className: "card"},
        element("h3", {}, heading),
        element("p", {className: "faint"}, caption,
            element("span", {className: "screen"}, " Click a row for its command and its DUT.")),
        element("div", {className: "scroll"},
            element("table", {className: "cells", ...forPaper}, element("thead", {}, head), body)),
        more,
        columns.map(({legend}) => legend && element("div", {className: "faint legend"}, legend)));
}

function cellTable(section, cells) {
    return tableOf(cells.length === section.cells.length ? "Every cell" : "The chosen cells",
        "Rates, costs and the main result are means of n valid repeats; the rest, medians.",
        cells, columnsFor(section, cells));
}
