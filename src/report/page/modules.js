/* Links Vega's modules, which follow this script and announce themselves through define(). */
/* exported define */
"use strict";

const vegaModules = {};

function define(needs, factory) {
    const exports = {};
    const name = document.currentScript.id.replace(/^vega-|\.min\.js$/g, "");
    vegaModules[name === "selection" ? "selections" : name] = exports;
    factory(...needs.map(need => need === "exports" ? exports : vegaModules[need.slice("vega-".length)]));
}
define.amd = {};
