/* Figures of the instructions that each kernel function executes. */
/* global barChart, ROWS_MAX, listAt, isNumber, labelOf, FROM_ONE_REPEAT */
/* exported functionFigures */
"use strict";

/* The largest, and then one that stands for the rest, so that the bars add up to the whole. */
function withRest(functions, member) {
    const shown = functions.length > ROWS_MAX ? ROWS_MAX - 1 : ROWS_MAX, rest = functions.slice(shown);
    const sum = Math.round(100 * rest.reduce((total, each) => total + each[member], 0)) / 100;
    return [...functions.slice(0, shown), ...rest.length ? [{symbol: `(${rest.length} more)`, [member]: sum}] : []];
}

/* A count need not be whole, and no digit of it is noise. */
function countText(count) {
    return String(Math.round(100 * count) / 100).replace("-", "−");
}

function signedCount(count) {
    return `${count > 0 ? "+" : ""}${countText(count)}`;
}

function changeRow({symbol, baseline, candidate, change}) {
    const fate = baseline === null ? ", added" : candidate === null ? ", gone" : "";
    const sides = baseline === undefined ? "" :
        `\n${countText(baseline || 0)} → ${countText(candidate || 0)}`;
    return {label: String(symbol), value: change, text: signedCount(change) + fate,
        tone: change > 0 ? "slower" : "faster", tip: symbol + sides};
}

function functionChangeFigure(section, {label, cells, functions}) {
    const total = Math.round(functions.reduce((sum, each) => sum + each.change, 0));
    return {title: "The functions that changed", cells,
        caption: `${label}: ${signedCount(total)} instructions for the median ${section.view.each}.`,
        ...barChart(withRest(functions, "change").map(changeRow), "work", "added instructions")};
}

function functionsOf(cell) {
    return listAt(cell.metrics, "profile.functions").filter(each => isNumber(each.instructions));
}

function functionCountFigure(section, cell) {
    const rows = withRest(functionsOf(cell), "instructions").map(({symbol, instructions}) =>
        ({label: String(symbol), value: instructions, text: countText(instructions)}));
    return {title: "Instructions by function", cells: [cell],
        caption: `For the median ${section.view.each}, without the functions that each calls. ${FROM_ONE_REPEAT}`,
        ...barChart(rows, "work", "instructions")};
}

function functionFigures(section, cells) {
    const pairs = section.freeAxes.flatMap(axis => axis.changes.flatMap(({before, after, functions}) => {
        const pair = [section.cells[before], section.cells[after]];
        return functions && functions.length && cells.includes(pair[1]) ?
            [{label: `${pair[1].label} against ${labelOf(pair[0], [axis])}`, cells: pair, functions}] : [];
    }));
    const profiled = cells.filter(cell => functionsOf(cell).length);
    return [
        pairs.length && {choices: pairs, of: pair => functionChangeFigure(section, pair)},
        profiled.length && {choices: profiled, of: cell => functionCountFigure(section, cell)},
    ];
}
