/* Draws a figure: a description of what to show becomes a Vega chart in a frame.
 *
 * A figure has a `title`, a `caption`, the `cells` behind it, the name of a `spec`, its `data` and
 * `signals` by name, and perhaps `notes` to print under it, scale `types` and a wish to be `wide`.
 * One that shows a single cell at a time has `choices` and `of(cell)` instead. */
/* global vegaModules, element, button, menu, embedded, tickText, showDetails, saveSvg, followPointer */
/* exported startVega, frameFigure, FONT_SLACK */
"use strict";

const FONT = embedded("theme.json").text;
const FONT_SLACK = 1.25; // whatever opens a saved chart may have a wider font

function textWidth(text) {
    return vegaModules.scenegraph.textMetrics.width(FONT, text);
}

/* The specs may call tickText(), widest(texts) in pixels, and brief(), which drops a label's keys.
 * They get the signals `room`, their width, and `saved`, which is true while one is written to a file. */
function startVega() {
    const {dataflow, transforms, encode, functions} = vegaModules;
    Object.assign(dataflow.transforms, transforms, vegaModules["view-transforms"], encode);
    functions.expressionFunction("tickText", tickText);
    functions.expressionFunction("brief", (label, cramped) =>
        cramped ? label.replace(/(^| )[^ =]+=/g, "$1") : label);
    functions.expressionFunction("widest", (texts, saved) =>
        Math.max(0, ...texts.map(textWidth)) * (saved ? FONT_SLACK : 1));
}

/* Data and signals go in as values, so no text from a record is ever parsed as an expression. */
function fillSpec(figure, width) {
    const spec = embedded(`${figure.spec}.json`);
    const signals = {...figure.signals, room: width, saved: false, notes: (figure.notes || []).filter(Boolean)};
    spec.signals = [...Object.entries(signals).map(([name, value]) => ({name, value})), ...spec.signals];
    spec.data = [...Object.entries(figure.data).map(([name, values]) => ({name, values})),
        ...spec.data || []];
    for (const [name, type] of Object.entries(figure.types || {})) {
        const scale = spec.scales.find(candidate => candidate.name === name);
        Object.assign(scale, {type}, type === "point" && {padding: 0.5});
    }
    if (!signals.legend)
        delete spec.legends;
    if (signals.notes.length)
        spec.title = {text: {signal: "notes"}};
    return {...spec, width, autosize: {type: "fit-x", contains: "padding"}};
}

function drawChart(frame, figure, width) {
    const container = frame.querySelector(".chart");
    const spec = fillSpec(figure, width || container.clientWidth);
    if (frame.view)
        frame.view.finalize();
    frame.view = new vegaModules.view.View(vegaModules.parser.parse(spec, embedded("theme.json")),
        {renderer: "svg", container, logLevel: vegaModules.util.Warn, tooltip: () => {}});
    followPointer(frame, container);
    return frame.view.runAsync();
}

function fillFrame(frame, figure, chooser) {
    if (figure.wide)
        frame.classList.add("wide");
    frame.replaceChildren(
        element("figcaption", {}, element("h3", {}, figure.title),
            element("p", {className: "faint"}, figure.caption), chooser),
        element("div", {className: "chart"}),
        element("div", {className: "actions"},
            figure.cells.length && button("Command and DUT", () => showDetails(figure.title, figure.cells)),
            figure.spec && button("Save as SVG", () => saveSvg(frame.view, figure))));
    frame.draw = width => figure.spec && drawChart(frame, figure, width);
}

/* An element with a method draw(), to be called once it is on the page and has a width, or with one. */
function frameFigure(figure) {
    const frame = element("figure");
    const {choices, first = 0} = figure;
    if (!choices) {
        fillFrame(frame, figure);
        return frame;
    }
    const chooser = choices.length > 1 && element("div", {className: "menus"},
        menu("cell", choices.map(cell => cell.label), first, place => {
            fillFrame(frame, figure.of(choices[place]), chooser);
            chooser.querySelector("select").focus();
            frame.draw();
        }));
    fillFrame(frame, figure.of(choices[first]), chooser);
    return frame;
}
