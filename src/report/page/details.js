/* The dialog behind each figure and cell: the command that reproduces it, and the machines. */
/* global report, element, button, distinct, counted, listAt, quantity, ruleLabel */
/* exported showDetails */
"use strict";

const VALUES_LISTED = 6;

/* A file of records names no command, so its cells speak for themselves. */
function commandsOf(cells) {
    if (cells.length === 1)
        return [cells[0].command];
    return distinct(cells.map(cell => report.plans[cell.plan].command || cell.command));
}

function abridged(texts) {
    const more = texts.length - VALUES_LISTED;
    return more > 0 ? [...texts.slice(0, VALUES_LISTED), `… and ${more} more`] : texts;
}

/* Counts stay exact. fwdlab show --json has every digit of the rest. */
function leafText(path, value) {
    if (typeof value !== "number")
        return String(value);
    const unit = report.metrics[path] && report.metrics[path].unit;
    if (unit && unit !== "count" && unit !== "work")
        return quantity(value, unit);
    return value.toLocaleString("en", Math.abs(value) < 1000 ? {maximumSignificantDigits: 4} :
        {maximumFractionDigits: 0});
}

function collectLeaves(leaves, path, value) {
    if (value === null || value === undefined || value === "")
        return;
    if (typeof value !== "object") {
        leaves.set(path, (leaves.get(path) || new Set()).add(leafText(path, value)));
    } else if (!Array.isArray(value)) {
        for (const [name, member] of Object.entries(value))
            collectLeaves(leaves, path ? `${path}.${name}` : name, member);
    } else if (value.every(item => typeof item !== "object")) {
        collectLeaves(leaves, path, value.map(item => item === null ? "-" : leafText(path, item)).join("; "));
    }
}

/* A row for each member of the objects, with the values that it takes among them. */
function factTable(title, objects) {
    const leaves = new Map();
    objects.forEach(object => collectLeaves(leaves, "", object));
    const rows = [...leaves].map(([path, values]) =>
        element("tr", {}, element("th", {}, path), element("td", {}, abridged([...values]).join("\n"))));
    return rows.length ? [element("h4", {}, title), element("table", {}, rows)] : [];
}

function remarksOf(cell) {
    const remarks = [
        cell.note,
        ...cell.left_out.map(left => `Repeat ${left.repeat}, ${left.status}: ${left.reason}`),
        ...listAt(cell.metrics, "kernel_messages"),
    ].filter(Boolean);
    return remarks.length ? [element("h4", {}, "Remarks"), element("pre", {}, remarks.join("\n"))] : [];
}

function ruleTable(cell) {
    const rows = listAt(cell.metrics, "rule_hits").map(rule => element("tr", {}, element("th", {}, ruleLabel(rule)),
        element("td", {}, rule.packets === null ? "not counted" : leafText("", rule.packets))));
    return rows.length ? [element("h4", {}, "Frames that matched each rule"), element("table", {}, rows)] : [];
}

/* Only a page from a file or from HTTPS has a clipboard. Otherwise the text is left selected. */
function commandElement(line) {
    const text = element("pre", {className: "command"}, line);
    const copy = button("Copy", async () => {
        try {
            await navigator.clipboard.writeText(line);
            copy.textContent = "Copied";
        } catch {
            getSelection().selectAllChildren(text);
            copy.textContent = "Press Ctrl-C";
        }
    });
    return element("div", {className: "copyable"}, text, copy);
}

function showDetails(title, cells) {
    const dialog = document.querySelector("dialog");
    const only = cells.length === 1 && cells[0];
    dialog.replaceChildren(
        element("header", {}, element("h3", {}, title), button("Close", () => dialog.close())),
        element("h4", {}, "To measure it again"),
        ...abridged(commandsOf(cells)).map((line, i) => i < VALUES_LISTED ? commandElement(line) : line),
        ...only ? [...remarksOf(only), ...ruleTable(only)] : [],
        ...factTable("DUT", cells.map(cell => cell.dut)),
        ...factTable("Tester", cells.map(cell => cell.tester)),
        ...factTable("Keys", cells.map(cell => cell.params)),
        ...only ? factTable(`Medians of ${counted(only.n, "repeat")}`, [only.metrics]) : []);
    dialog.showModal();
}
