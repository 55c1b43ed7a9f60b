/* Small helpers for elements, lists and numbers. */
/* exported element, button, menu, embedded, distinct, groupBy, extent, isNumber, capital, quantity,
   tickText, counted */
"use strict";

/* Strings among the children become text, never markup. Children that are false are left out. */
function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    children.flat().filter(Boolean).forEach(child => made.append(child));
    return made;
}

function button(text, onclick) {
    return element("button", {type: "button", onclick}, text);
}

/* Calls `choose` with the place of the chosen text. */
function menu(title, texts, chosen, choose) {
    const select = element("select", {onchange: () => choose(select.selectedIndex)},
        texts.map(text => element("option", {}, text)));
    select.selectedIndex = chosen;
    return element("label", {}, title, " ", select);
}

/* A fresh copy of the JSON in one of the page's script elements. */
function embedded(id) {
    return JSON.parse(document.getElementById(id).textContent);
}

function distinct(values) {
    return [...new Set(values)];
}

function groupBy(items, nameOf) {
    const groups = new Map();
    for (const item of items) {
        const name = nameOf(item);
        if (!groups.has(name))
            groups.set(name, []);
        groups.get(name).push(item);
    }
    return groups;
}

function isNumber(value) {
    return Number.isFinite(value);
}

/* The least and the greatest of the numbers among `values`. */
function extent(values) {
    return values.filter(isNumber).reduce(
        ([least, most], value) => [Math.min(least, value), Math.max(most, value)],
        [Infinity, -Infinity]);
}

function capital(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/* For each unit: its size in the first of its names, and its names in steps of 1,000. */
const UNITS = {
    pps: [1, " pps", " kpps", " Mpps", " Gpps"],
    bps: [1, " bit/s", " kbit/s", " Mbit/s", " Gbit/s"],
    ns: [1, " ns", " µs", " ms", " s"],
    ms: [1e6, " ns", " µs", " ms", " s"],
    bytes: [1, " B", " kB", " MB", " GB"],
    work: [1, ""],
    whole: [1, ""],
    ratio: [100, "%"],
    count: [1, "", "k", "M", "G"],
};

/* With three significant digits. A table's figures come as text from fwdlab, so that they read as in show. */
function quantity(value, unit) {
    const [size, ...names] = UNITS[unit];
    let scaled = value * size;
    if (!value)
        return "0";
    if (unit === "ratio" && value > 0.999 && value < 1)
        return ">99.9%";
    while (Math.abs(scaled) >= 999.5 && names.length > 1) {
        scaled /= 1000;
        names.shift();
    }
    const isWhole = names[0] ? Math.abs(scaled) >= 99.95 :
        Math.abs(scaled) >= 10 || Math.abs(scaled - Math.round(scaled)) < 1e-6;
    return String(isWhole ? Math.round(scaled) : scaled.toPrecision(3)).replace(/^-/, "−") + names[0];
}

/* A round number on an axis needs no zeros after its point. */
function tickText(value, unit) {
    return quantity(value, unit).replace(/\d+\.\d+/, Number);
}
