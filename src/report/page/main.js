/* Builds the page: the findings, the cautions, and then each measure's figures and table. */
/* global report, loadReport, startVega, frameFigure, levelFigures, costFigures, trafficFigures,
   timelineFigures, insideFigures, cellTable, element, menu, counted, distinct, SERIES_MAX */
"use strict";

const LEADING_FINDINGS = 6;
const RESIZE_PAUSE_MS = 150;

function measureTitle(section) {
    const headlines = distinct(section.cells.map(cell => cell.headline).filter(Boolean));
    if (section.view.each === "packet" && headlines.join() === "instructions.p50")
        return "Work for each forwarded packet";
    return section.view.title;
}

/* Sets each KEY=VALUE apart. The punctuation after it stays outside, but on its line. */
function withKeys(text) {
    return text.split(/([\w.-]+=\S+)/).map((part, i) => {
        const [, word, punctuation] = part.match(/^(.*?)([.,:;]*)$/s);
        return i % 2 ? element("span", {className: "key"}, element("code", {}, word), punctuation) : part;
    });
}

function list(sentences) {
    return element("ul", {}, sentences.map(sentence => {
        const [claim, ...support] = sentence.split("\n");
        return element("li", {}, withKeys(claim),
            support.length && element("div", {className: "faint"}, withKeys(support.join(" "))));
    }));
}

/* How many of a section's findings lead the page. The rest open the section. */
function leadingCount() {
    return Math.max(2, Math.floor(LEADING_FINDINGS / report.sections.length));
}

function heading() {
    const titles = distinct(report.plans.map(plan => plan.title).filter(Boolean));
    const cells = report.sections.flatMap(section => section.cells);
    const records = cells.reduce((sum, cell) => sum + cell.n + cell.left_out.length, 0);
    const kernels = distinct(cells.map(cell => cell.dut && cell.dut.kernel).filter(Boolean));
    const facts = [
        titles.length && report.folders.join(", "),
        `${counted(cells.length, "cell")}, ${counted(records, "record")}`,
        ...distinct(cells.map(cell => cell.params.lab).filter(Boolean)).map(lab => `lab=${lab}`),
        kernels.length > 1 ? counted(kernels.length, "kernel") : kernels.length && `Linux ${kernels[0]}`,
        ...distinct(report.plans.map(plan => plan.started.slice(0, "YYYY-MM-DD".length))),
        ...distinct(report.plans.map(plan => plan.fwdlab && `fwdlab ${plan.fwdlab}`)),
    ];
    document.title = titles.join("; ") || report.folders.join(", ");
    return element("header", {}, element("h1", {}, document.title),
        element("p", {className: "faint"}, facts.filter(Boolean).join(" · ")));
}

function findings() {
    const sections = report.sections.filter(section => section.findings.length);
    if (!sections.length)
        return element("div", {className: "card findings"}, "There is no result to sum up.");
    return element("div", {className: "card findings"}, sections.flatMap(section => [
        element("h3", {}, report.sections.length > 1 ? measureTitle(section) : "Findings"),
        list(section.findings.slice(0, leadingCount()))]));
}

/* Figures flow in two columns between the wide ones; one that would be alone is made wide too. */
function widenLoners(frames) {
    const isNarrow = frame => frame && !frame.classList.contains("wide");
    frames.filter((frame, i) => !isNarrow(frames[i - 1]) && !isNarrow(frames[i + 1]))
        .forEach(frame => frame.classList.add("wide"));
}

function fillBody(body, section, cells) {
    const frames = [timelineFigures, levelFigures, costFigures, trafficFigures, insideFigures]
        .flatMap(figuresOf => figuresOf(section, cells)).filter(Boolean).map(frameFigure);
    widenLoners(frames);
    body.querySelectorAll("figure").forEach(frame => frame.view && frame.view.finalize());
    body.replaceChildren(element("div", {className: "figures"}, frames),
        cells.length ? cellTable(section, cells) : element("p", {}, "No cell has these values."));
}

/* Yields between figures, so that the findings can be read while the rest is drawn. */
async function drawWithin(container) {
    const main = document.querySelector("main");
    main.setAttribute("aria-busy", true);
    for (const frame of container.querySelectorAll("figure")) {
        await new Promise(resolve => setTimeout(resolve));
        if (frame.isConnected)
            await frame.draw();
    }
    main.setAttribute("aria-busy", false);
}

function axisMenus(section, body) {
    const chosen = new Map();
    return element("div", {className: "menus"}, section.freeAxes.map(axis =>
        menu(axis.title, ["all", ...axis.values.map(value => value.text)], 0, place => {
            chosen.set(axis, axis.values[place - 1]);
            fillBody(body, section, section.cells.filter(cell =>
                [...chosen].every(([other, value]) => !value || other.of(cell) === value)));
            drawWithin(body);
        })));
}

function sectionElement(section) {
    const body = element("div"), further = section.findings.slice(leadingCount());
    fillBody(body, section, section.cells);
    return element("section", {},
        element("h2", {}, measureTitle(section)),
        further.length && element("div", {className: "card"}, list(further)),
        section.cells.length > SERIES_MAX && axisMenus(section, body),
        body);
}

function redrawOnResize(main) {
    let width = main.clientWidth, timer;
    new ResizeObserver(() => {
        if (main.clientWidth === width)
            return;
        width = main.clientWidth;
        clearTimeout(timer);
        timer = setTimeout(drawWithin, RESIZE_PAUSE_MS, main);
    }).observe(main);
}

addEventListener("DOMContentLoaded", () => {
    const main = document.querySelector("main");
    loadReport();
    startVega();
    main.append(heading(), findings());
    if (report.cautions.length)
        main.append(element("div", {className: "card cautions"}, element("h3", {}, "Cautions"), list(report.cautions)));
    main.append(...report.sections.map(sectionElement));
    drawWithin(main);
    redrawOnResize(main);
});
