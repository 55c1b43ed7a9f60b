/* Shows the tooltip of the mark nearest to a mouse or a finger, and opens that mark's cell. */
/* global element, showDetails */
/* exported followPointer */
"use strict";

const REACH_PX = 40;

const tooltip = element("div", {className: "tooltip", hidden: true});
tooltip.setAttribute("role", "tooltip");

/* The points of a line have no bounds of their own. */
function distanceTo(item, x, y) {
    const {x1, x2, y1, y2} = item.mark.marktype === "line" ?
        {x1: item.x, x2: item.x, y1: item.y, y2: item.y} : item.bounds;
    return Math.hypot(Math.max(x1 - x, 0, x - x2), Math.max(y1 - y, 0, y - y2));
}

/* `x` and `y` count from the corner of the group that holds `mark`. */
function approach(nearest, mark, x, y) {
    for (const item of mark.items) {
        if (mark.marktype === "group") {
            item.items.forEach(inner => approach(nearest, inner, x - (item.x || 0), y - (item.y || 0)));
        } else if (item.tooltip && item.defined !== false) {
            const distance = distanceTo(item, x, y);
            if (distance < nearest.distance)
                Object.assign(nearest, {item, distance});
        }
    }
}

function markNear(frame, {clientX, clientY}) {
    const drawing = frame.querySelector(".chart > svg > g"), nearest = {distance: REACH_PX};
    if (drawing) {
        const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
        approach(nearest, frame.view.scenegraph().root, x, y);
    }
    return nearest.item;
}

/* Above the pointer, where a finger does not cover it. */
function showTooltip(item, {pageX, pageY}) {
    tooltip.item = item;
    tooltip.hidden = !item;
    if (!item)
        return;
    tooltip.textContent = item.tooltip;
    tooltip.style.left = 0;
    document.body.append(tooltip);
    const room = document.documentElement.clientWidth - tooltip.offsetWidth;
    tooltip.style.left = `${Math.max(0, Math.min(pageX - tooltip.offsetWidth / 2, room))}px`;
    tooltip.style.top = `${Math.max(scrollY, pageY - tooltip.offsetHeight - 16)}px`;
}

/* A mouse has shown the tooltip before it clicks. A finger's first tap shows it, and its second opens the cell. */
function followPointer(frame, chart) {
    chart.onpointermove = event => event.pointerType === "touch" || showTooltip(markNear(frame, event), event);
    chart.onpointerleave = event => event.pointerType === "touch" || showTooltip(null, event);
    chart.onclick = event => {
        const item = markNear(frame, event), cell = item && item === tooltip.item && item.datum.cell;
        showTooltip(cell ? null : item, event);
        if (cell)
            showDetails(cell.label, [cell]);
    };
}

addEventListener("pointerdown", event => event.target.closest(".chart") || showTooltip(null, event));
