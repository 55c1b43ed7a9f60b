/* Lays the page out for paper, which cannot scroll: charts get its width, and wide tables are cut into parts. */
/* global element */
"use strict";

const PAPER_PX = 680; // within the margins of A4, which is narrower than Letter
const STRETCH_MAX = 1.6;
const KEYS_SHARE_MAX = 0.5;

function total(numbers) {
    return numbers.reduce((sum, number) => sum + number, 0);
}

/* The least width at which only titles and remarks wrap. */
function columnWidths(table) {
    table.classList.add("measured");
    const widths = [...table.rows[0].cells].map(cell => Math.ceil(cell.getBoundingClientRect().width) + 1);
    table.classList.remove("measured");
    return widths;
}

/* Lists of columns, each of which begins with the keys. The widest keys give way to the rest. */
function partsOf(widths, keyCount) {
    const keys = [...widths.keys()].slice(0, keyCount), parts = [[...keys]];
    const widthOf = places => total(places.map(place => widths[place]));
    while (total(widths) > PAPER_PX && widthOf(keys) > KEYS_SHARE_MAX * PAPER_PX)
        widths[widths.indexOf(Math.max(...widths.slice(0, keyCount)))] *= 0.95;
    for (let place = keyCount; place < widths.length; place++) {
        widths[place] = Math.min(widths[place], PAPER_PX - widthOf(keys));
        if (widthOf([...parts[parts.length - 1], place]) > PAPER_PX)
            parts.push([...keys]);
        parts[parts.length - 1].push(place);
    }
    return parts;
}

/* A row with nothing but its keys is left out: the first part has it. */
function copyColumns(table, places, widths, isFirst) {
    const isNeeded = row => isFirst || places.slice(table.keyCount).some(place => row.cells[place].textContent);
    const copy = row => element("tr", {className: row.className},
        places.map(place => row.cells[place].cloneNode(true)));
    const whole = total(places.map(place => widths[place]));
    return element("table", {className: "cells paper", style: `max-width: ${STRETCH_MAX * whole}px`},
        element("colgroup", {}, places.map(place => element("col", {style: `width: ${100 * widths[place] / whole}%`}))),
        element("thead", {}, copy(table.rows[0])),
        element("tbody", {}, [...table.tBodies[0].rows].filter(isNeeded).map(copy)));
}

function removeCopies() {
    document.querySelectorAll("table.paper").forEach(table => table.remove());
}

addEventListener("beforeprint", () => {
    removeCopies();
    for (const table of document.querySelectorAll(".scroll > table")) {
        table.showAll();
        const widths = columnWidths(table);
        table.parentNode.after(...partsOf(widths, table.keyCount)
            .map((places, i) => copyColumns(table, places, widths, i === 0)));
    }
    document.querySelectorAll("figure").forEach(frame => frame.draw(PAPER_PX));
});

addEventListener("afterprint", () => {
    removeCopies();
    document.querySelectorAll("figure").forEach(frame => frame.draw());
});
