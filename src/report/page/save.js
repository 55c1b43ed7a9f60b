/* Saves a chart as an SVG file that can be read away from the page. */
/* global element, textWidth, commandsOf, abridged, FONT, FONT_SLACK */
/* exported saveSvg */
"use strict";

const MARGIN_PX = 12;
const LINE_PX = 17;

function svgElement(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.append(...children);
    return made;
}

/* Breaks between words, or inside one that is longer than a line. */
function wrapped(text, width) {
    const lines = [""];
    for (const word of text.split(/\s+/)) {
        const longer = `${lines[lines.length - 1]} ${word}`.trim();
        if (textWidth(longer) <= width) {
            lines[lines.length - 1] = longer;
            continue;
        }
        lines.push("");
        for (const letter of word) {
            if (textWidth(lines[lines.length - 1] + letter) > width)
                lines.push("");
            lines[lines.length - 1] += letter;
        }
    }
    return lines.filter(Boolean);
}

/* What the page says around the chart. */
function headingLines(figure, width) {
    const faint = {fill: "#5b6775"}, only = figure.cells.length === 1 && figure.cells[0];
    return [
        [figure.title, {"font-weight": "bold"}],
        [only && only.label, {}],
        [figure.caption, faint],
        [`${document.title} · ${document.querySelector("main > header p").textContent}`, faint],
        ...abridged(commandsOf(figure.cells)).map(command => [command, faint]),
    ].filter(([text]) => text).flatMap(([text, style]) =>
        wrapped(text, width / FONT_SLACK).map(line => [line, style]));
}

async function chartOf(view) {
    await view.signal("saved", true).resize().runAsync();
    const text = await view.toSVG();
    await view.signal("saved", false).resize().runAsync();
    return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

async function saveSvg(view, figure) {
    const chart = await chartOf(view), lines = headingLines(figure, chart.width.baseVal.value);
    const top = 2 * MARGIN_PX + lines.length * LINE_PX;
    const width = chart.width.baseVal.value + 2 * MARGIN_PX, height = top + chart.height.baseVal.value + MARGIN_PX;
    const picture = svgElement("svg", {width, height, viewBox: `0 0 ${width} ${height}`},
        svgElement("title", {}, figure.title),
        svgElement("rect", {width, height, fill: "white"}),
        ...lines.map(([line, style], i) => svgElement("text", {x: MARGIN_PX, y: MARGIN_PX + (i + 0.75) * LINE_PX,
            "font-family": FONT.font, "font-size": FONT.fontSize, fill: FONT.fill, ...style}, line)),
        svgElement("g", {transform: `translate(${MARGIN_PX},${top})`}, ...chart.childNodes));
    const url = URL.createObjectURL(
        new Blob([new XMLSerializer().serializeToString(picture)], {type: "image/svg+xml"}));
    const name = figure.title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
    element("a", {href: url, download: `${name}.svg`}).click();
    URL.revokeObjectURL(url);
}
