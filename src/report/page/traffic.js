/* Figures of what happened to the frames: forwarded against offered, latency, and loss. */
/* global barChart, lineChart, firstOf, ROWS_MAX, SERIES_MAX, cellsWith, estimateOf, labelOf, quantity,
   repeatsCaption, emulationNote, groupBy, isNumber */
/* exported trafficFigures */
"use strict";

const PERCENTILES = {min: "min", p50: "p50", p90: "p90", p99: "p99", p999: "p99.9", max: "max"};
const LIGHT_LOAD = 0.2; // of the peak
const VISIBLE_LOSS = 0.005; // of all that was lost
const OFFERED = {title: "offered load", unit: "pps", linear: true};

function seriesName(section, cell) {
    return section.cells.length > 1 ? cell.label : "";
}

/* A search goes back and forth, and a line from a ladder's light trial would cut the knee's corner. */
function standsApart(section, cell, offered) {
    return section.view.trial_chart === "scattered" ||
        section.view.trial_chart === "ladder" && offered < LIGHT_LOAD * cell.metrics.forwarded_pps;
}

function trialPoints(section, cell, isLoss) {
    return cell.trials.filter(trial => trial.slice(0, 3).every(isNumber)).map(
        ([offered, forwarded, loss, discarded]) => ({
            cell, series: seriesName(section, cell), x: offered, value: isLoss ? loss : forwarded,
            discarded, emulated: cell.emulated, apart: standsApart(section, cell, offered),
            tip: `${cell.label}\n${quantity(forwarded, "pps")} of ${quantity(offered, "pps")}, ` +
                `loss ${quantity(loss, "ratio")}${discarded ? "\ndiscarded" : ""}`,
        }));
}

function trialFigure(section, cells, isLoss) {
    const [shown, note] = firstOf(cells.filter(cell => cell.trials), SERIES_MAX, "cells");
    const points = shown.flatMap(cell => trialPoints(section, cell, isLoss));
    const y = isLoss ? {title: "loss", unit: "ratio"} : {title: "forwarded", unit: "pps", diagonal: true};
    return points.length && {
        title: `${isLoss ? "Loss" : "Forwarded"} against offered load`,
        caption: `Each trial of the repeat nearest the median.${isLoss ? "" : " On the gray line nothing is lost."}`,
        cells: shown,
        ...lineChart(points, OFFERED, {...y, series: shown.map(cell => seriesName(section, cell))},
            [note, points.some(point => point.discarded) && "Cross: a trial that the tester spoiled."]),
    };
}

/* Where the load is an axis, the cells are the points of the curve. */
function loadFigure(section, cells) {
    const axis = section.freeAxes.find(({key}) => key === "rate" || key === "flood.rate");
    const others = section.freeAxes.filter(other => other !== axis);
    const measured = cellsWith(cellsWith(cells, "offered_pps"), "forwarded_pps");
    const [lines, note] = firstOf([...groupBy(measured, cell => labelOf(cell, others))], SERIES_MAX, "lines");
    const points = lines.flatMap(([series, members]) => members.map(cell =>
        ({...estimateOf(cell, "forwarded_pps"), series, x: cell.metrics.offered_pps})));
    return axis && points.length > 1 && {
        title: "Forwarded against offered load",
        caption: `${repeatsCaption(measured, "forwarded_pps")} On the gray line nothing is lost.`,
        cells: points.map(point => point.cell),
        ...lineChart(points, OFFERED, {title: "forwarded", unit: "pps", diagonal: true}, [note]),
    };
}

function latencyFigure(section, cells, [path, title]) {
    const [shown, note] = firstOf(cellsWith(cells, `${path}.p50`), SERIES_MAX, "cells");
    const points = shown.flatMap(cell => Object.entries(PERCENTILES).map(([name, x]) =>
        ({...estimateOf(cell, `${path}.${name}`, "ns"), series: seriesName(section, cell), x})))
        .filter(point => point.value > 0);
    return points.length && {
        title,
        caption: repeatsCaption(shown, `${path}.p50`),
        cells: shown,
        ...lineChart(points, {title: "percentile", order: Object.values(PERCENTILES)},
            {title: "latency", unit: "ns", log: true}, [note]),
    };
}

function lossesOf({metrics}) {
    return Object.entries({...metrics.drops, unexplained: metrics.unexplained})
        .filter(([, frames]) => isNumber(frames) && frames > 0);
}

/* A ladder overloads the DUT on purpose, and its curve shows what the ring then drops. */
function losesBeyondOverflow(cell) {
    const losses = lossesOf(cell), total = some => some.reduce((sum, [, frames]) => sum + frames, 0);
    return total(losses.filter(([cause]) => cause !== "dut_ring_full")) > VISIBLE_LOSS * total(losses);
}

/* Medians don't add up, so the causes share out the median loss. Without one, they are counted. */
function lossRow(cell, unit) {
    const losses = lossesOf(cell), frames = losses.reduce((sum, [, count]) => sum + count, 0);
    const value = unit === "ratio" ? cell.metrics.loss_ratio : frames;
    let end = 0;
    const parts = (frames || !value ? losses : [["(varied)", 1]]).map(([series, count]) => {
        const start = end, amount = value * count / (frames || 1);
        end += amount;
        return {cell, series, start, value: end, tip: `${cell.label}\n${series}: ${quantity(amount, unit)}`};
    });
    return {cell, label: cell.label, value, parts, text: cell.texts.loss_ratio || quantity(value, unit)};
}

function lossFigure(section, cells) {
    const isLossy = cell => cell.metrics.loss_ratio > 0 || lossesOf(cell).length;
    const counted = cells.filter(cell => isNumber(cell.metrics.loss_ratio) || isLossy(cell));
    const lossy = counted.filter(isLossy);
    const [shown, note] = firstOf(counted.length > ROWS_MAX ? lossy : counted, ROWS_MAX, "with loss");
    const unit = shown.every(cell => isNumber(cell.metrics.loss_ratio)) ? "ratio" : "count";
    const isLadder = section.view.trial_chart === "ladder";
    return (isLadder ? lossy.some(losesBeyondOverflow) : lossy.length) && {
        title: "Loss by cause",
        caption: `Medians of the repeats${isLadder ? ", in the trial that forwarded most" : ""}. ` +
            "The table also names causes that struck only once.",
        cells: shown,
        ...barChart(shown.map(cell => lossRow(cell, unit)), unit,
            unit === "ratio" ? "share of the frames sent" : "frames lost", [note, emulationNote(shown)]),
    };
}

function trafficFigures(section, cells) {
    return [
        section.view.trial_chart && (trialFigure(section, cells, false) || loadFigure(section, cells)),
        section.view.loss_chart && trialFigure(section, cells, true),
        ...Object.entries(section.view.latency_charts).map(latency => latencyFigure(section, cells, latency)),
        lossFigure(section, cells),
    ];
}
