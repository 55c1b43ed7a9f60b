/* Campaigns in time order, and the timelines of trials that never finished (see past.c). */
/* global report, embedded, element, list, frameFigure, secondsFigure, quantity, isNumber, counted, capital */
/* exported pastSections */
"use strict";

const CHANGED_FIGURES_MAX = 8;
const DATE_LENGTH = "YYYY-MM-DD".length;

function cellsOfSeries(series) {
    return report.sections.flatMap(section => section.cells).filter(cell =>
        Object.entries(series.params).every(([key, value]) => (cell.params[key] || "") === value));
}

function nightsFigure(trend, series) {
    const metric = report.metrics[series.metric], isRatio = series.baseline !== null;
    const unit = isRatio ? "ratio" : metric.unit;
    const text = value => isRatio ? `${(100 * value).toFixed(1)}%` : quantity(value, unit);
    const points = series.points.map(point => {
        const {name, label, started} = trend.campaigns[point.campaign];
        const found = isNumber(point.value) ? (point.lower_bound ? "≥" : "") + text(point.value) :
            `no result (${point.status})`;
        return {...point, tip: `${[name, label, started].filter(Boolean).join(", ")}: ${found}`};
    });
    const isSteadied = points.some(point => Math.abs(point.steadied / point.value - 1) > 0.001);
    const dates = trend.campaigns.map(each => each.started.slice(0, DATE_LENGTH));
    const isDaily = dates[0] && dates[0] !== dates[dates.length - 1];
    return {
        title: `${capital(metric.noun)}, ${series.name}`, wide: true, cells: cellsOfSeries(series), spec: "trend",
        caption: series.changes.map(change => `${capital(change.text)}.`).join(" ") || "No proven change.",
        data: {points, changes: series.changes},
        signals: {unit, dates: isDaily ? dates : dates.map((date, i) => String(i + 1)),
            axisTitle: isRatio ? "share of the baseline" : metric.label},
        notes: ["The axis does not start at zero. Line: the mean between changes.",
            isSteadied && "Gray: as measured. Blue: less the machine's own drift.",
            points.some(point => point.lower_bound) && "Triangle: a lower bound; the DUT was not the limit.",
            points.some(point => point.value === null) && "× on the axis: no result."],
    };
}

function trendSection({trend, only_newest: onlyNewest}) {
    const measured = trend.series.filter(series => series.metric);
    const changed = measured.filter(series => series.changes.length).slice(0, CHANGED_FIGURES_MAX);
    const choices = measured.filter(series => !changed.includes(series))
        .map(series => ({...series, label: series.name}));
    const sentences = measured.flatMap(series => [
        ...series.changes.map(change => `${series.name}: ${change.text}.`),
        series.regression && series.points[series.points.length - 1].value === null &&
            `${series.name}: the newest campaign has no result.`]).filter(Boolean);
    const figures = [...changed.map(series => nightsFigure(trend, series)),
        choices.length && {choices, of: series => nightsFigure(trend, series)}];
    return element("section", {className: "trend"},
        element("h2", {}, `${counted(trend.campaigns.length, "campaign")} in time order`),
        element("div", {className: "card"}, list(sentences.length ? sentences : ["No change is proven."])),
        element("div", {className: "figures"}, figures.filter(Boolean).map(frameFigure)),
        element("p", {className: "faint"}, onlyNewest ?
            `The rest of this page is about the newest campaign, ${trend.campaigns[trend.campaigns.length - 1].name}.` :
            "In the rest of this page, campaigns with the same plan are pooled."));
}

function unfinishedSection(trials) {
    return element("section", {}, element("h2", {}, "Trials that did not finish"),
        element("div", {className: "figures"}, trials.map(trial => frameFigure({
            ...secondsFigure(trial), cells: [],
            caption: `Cell ${trial.cell}, repeat ${trial.repeat}, rate=${(trial.params || {}).rate}. ` +
                `It has no record; the figures are from ${trial.file}.`}))));
}

function pastSections() {
    const past = embedded("past");
    return [past.trend && trendSection(past),
        past.unfinished.length && unfinishedSection(past.unfinished)].filter(Boolean);
}
