/* Builds the page: the findings, the cautions, and then each measure's figures and table. */
/* exported list */
/* global pastSections, report, loadReport, startVega, frameFigure, levelFigures, costFigures, trafficFigures,
   timelineFigures, insideFigures, cellTable, element, menu, counted, distinct, SERIES_MAX, standardParts,
   deviationsCard, conditionsCard, functionFigures */
"use strict";

const LEADING_FINDINGS = 6;
const RESIZE_PAUSE_MS = 150;

function measureTitle(section) {
    if (standardParts(section))
        return standardParts(section).title;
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

/* For a campaign with no title: what was measured, and what was varied. */
function describedTitle() {
    const keys = distinct(report.sections.flatMap(section => section.freeAxes.map(axis => axis.title)));
    const measures = report.sections.map(measureTitle).join("; ") || "fwdlab report";
    return keys.length ? `${measures}, by ${new Intl.ListFormat("en-GB").format(keys)}` : measures;
}

function heading() {
    const titles = distinct(report.plans.map(plan => plan.title).filter(Boolean));
    const cells = report.sections.flatMap(section => section.cells);
    const records = cells.reduce((sum, cell) => sum + cell.n + cell.left_out.length, 0);
    const kernels = distinct(cells.map(cell => cell.dut && cell.dut.kernel).filter(Boolean));
    const facts = [
        report.folders.map(folder => folder.replace(/^.*\/(?=[^/])/, "")).join(", "),
        distinct(cells.map(cell => cell.params.label)).length === 1 && cells[0].params.label,
        `${counted(cells.length, "cell")}, ${counted(records, "record")}`,
        ...distinct(cells.map(cell => cell.params.lab).filter(Boolean)).map(lab => `lab=${lab}`),
        kernels.length > 1 ? counted(kernels.length, "kernel") : kernels.length && `Linux ${kernels[0]}`,
        ...distinct(report.plans.map(plan => plan.started.slice(0, "YYYY-MM-DD".length))),
        ...distinct(report.plans.map(plan => plan.fwdlab && `fwdlab ${plan.fwdlab}`)),
    ];
    document.title = titles.join("; ") || describedTitle();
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
    const usual = [timelineFigures, levelFigures, costFigures, functionFigures, trafficFigures, insideFigures];
    const {figures = usual, tables = [cellTable]} = standardParts(section) || {};
    const frames = [figures].flat().flatMap(figuresOf => figuresOf(section, cells)).filter(Boolean).map(frameFigure);
    widenLoners(frames);
    body.querySelectorAll("figure").forEach(frame => frame.view && frame.view.finalize());
    body.replaceChildren(element("div", {className: "figures"}, frames),
        ...cells.length ? tables.map(tableFor => tableFor(section, cells)) :
            [element("p", {}, "No cell has these values.")]);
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
    const chosen = new Map(), scope = element("p", {className: "faint scope"});
    const menus = section.freeAxes.map(axis =>
        menu(axis.title, ["all", ...axis.values.map(value => value.text)], 0, place => {
            chosen.set(axis, axis.values[place - 1]);
            const cells = section.cells.filter(cell =>
                [...chosen].every(([other, value]) => !value || other.of(cell) === value));
            scope.textContent = cells.length === section.cells.length ? "" :
                `This section shows ${cells.length} of its ${counted(section.cells.length, "cell")}. ` +
                "The findings, the cautions and any other section are still about all cells.";
            fillBody(body, section, cells);
            drawWithin(body);
        }));
    return element("div", {className: "filter"},
        element("div", {className: "menus"}, "Filter this section's figures and table:", menus), scope);
}

function sectionElement(section) {
    const body = element("div"), further = standardParts(section) ? [] :
        section.findings.slice(report.deviations ? 0 : leadingCount());
    fillBody(body, section, section.cells);
    return element("section", {},
        element("h2", {}, measureTitle(section)),
        further.length && element("div", {className: "card"}, list(further)),
        section.cells.length > SERIES_MAX * (standardParts(section) ? 2 : 1) && axisMenus(section, body),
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
    main.append(heading(), ...pastSections(), report.deviations ? deviationsCard() : findings());
    if (report.cautions.length)
        main.append(element("div", {className: "card cautions"}, element("h3", {}, "Cautions"), list(report.cautions)));
    if (report.deviations)
        main.append(conditionsCard());
    main.append(...report.sections.map(sectionElement));
    drawWithin(main);
    redrawOnResize(main);
});
