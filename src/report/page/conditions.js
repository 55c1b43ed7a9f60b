/* The first page of an RFC 2544 report: the deviations from the standard, and what was tested how. */
/* global report, element, distinct, listAt, quantity, counted, abridged, commandsOf, isNumber, isBothWays */
/* exported deviationsCard, conditionsCard */
"use strict";

/* Beside the DUT's own facts, these say how it was set up. */
const DUT_KEYS =
    /^(forward|nft|iptables|sysctl_file|sysctl\..*|ethtool\..*|qdisc|setup|mitigations|cmdline|dut_cores)$/;
const TRAFFIC_KEYS = /^(proto|src|dst|sport|dport|flows|hits|vlan|encap|decap|addresses)$/;
const LABS = {netns: "veth pairs between network namespaces", vm: "virtio-net to a guest"};

function rowsTable(rows) {
    return element("table", {className: "facts"}, rows.map(([name, text]) =>
        element("tr", {}, element("th", {}, name), element("td", {}, text))));
}

function deviationsCard() {
    return element("div", {className: "card cautions deviations"}, element("h3", {}, "Deviations from RFC 2544"),
        rowsTable(report.deviations.map(([section, sentence]) => [`§ ${section}`, sentence])));
}

function joined(...parts) {
    return parts.filter(Boolean).join(", ");
}

function keysText(cell, pattern) {
    return Object.entries(cell.params).filter(([key, value]) => value && pattern.test(key))
        .map(([key, value]) => `${key}=${value}`).join(" ");
}

function dutText({dut, params}) {
    if (!dut)
        return /dut=/.test(params.lab) ? "a model of a rate and a buffer" :
            "none: the tester's ports are joined to each other";
    if (dut.managed === false)
        return `set up by its owner, at ${listAt(dut, "macs").join(" and ")}`;
    return joined(dut.kernel && `Linux ${dut.kernel}`, dut.cpu, isNumber(dut.cpus) && counted(dut.cpus, "CPU"),
        dut.emulated && "emulated", LABS[params.lab] && "on the tester's machine");
}

function routesText({dut, params}) {
    return joined(params.routes, dut && isNumber(dut.routes_installed) &&
        `${counted(dut.routes_installed, "route")} installed`);
}

function linksText({tester, params}) {
    const pauses = listAt(tester, "ports").map(port => port.pause);
    return joined(LABS[params.lab] || `lab=${params.lab}`,
        tester && tester.link_bps ? `${quantity(tester.link_bps, "bps")} in each direction` : "no set speed",
        pauses.includes(true) ? "pause frames on" : pauses.length && !pauses.includes(null) && "pause frames off");
}

function testerText({tester}) {
    return tester && joined(tester.dpdk, ...distinct(listAt(tester, "ports").map(port => port.driver)),
        counted(listAt(tester, "cpus").length, "core"));
}

function waitsText({metrics: {wait_before_ns: before, wait_after_ns: after}, params}) {
    return isNumber(before) && params.measure !== "burst" && `${quantity(before, "ns")} before each trial, and ` +
        (after ? `${quantity(after, "ns")} after it` : "after it until every frame is back or counted");
}

const CONDITIONS = [
    ["DUT", dutText],
    ["Its settings", cell => cell.dut && cell.dut.managed !== false && keysText(cell, DUT_KEYS)],
    ["Routes", routesText],
    ["Links", linksText],
    ["Tester", testerText],
    ["Traffic", cell => joined(cell.params.family && `IPv${cell.params.family}`, keysText(cell, TRAFFIC_KEYS))],
    ["Directions", cell => isBothWays(cell) ? "both at once, at equal rates" : "one way"],
    ["Search", ({params}) => params.measure === "throughput" && params.width &&
        `trials of ${params.duration}, until the bounds are within ${params.width}`],
    ["Waits", waitsText],
];

function conditionsCard() {
    const cells = report.sections.flatMap(section => section.cells).filter(cell => cell.n);
    const rows = CONDITIONS.map(([name, textOf]) => [name, distinct(cells.map(textOf).filter(Boolean))]);
    return element("div", {className: "card conditions"}, element("h3", {}, "Conditions"),
        rowsTable([...rows, ["Command", commandsOf(cells)]].filter(([, texts]) => texts.length)
            .map(([name, texts]) => [name, abridged(texts).join(name === "Directions" ? "; " : "\n")])));
}
