// Tells the agent where each runner's tests start and end, and skips or repeats them as it wants.
// No runner lets a preloaded script add a listener, so each is recognised as it loads.
"use strict";

const Module = require("module");
const { wrap } = require("../hooks.cjs");
const ava = require("./ava.cjs");
const jasmine = require("./jasmine.cjs");
const jest = require("./jest.cjs");
const mocha = require("./mocha.cjs");
const qunit = require("./qunit.cjs");
const subtests = require("./subtests.cjs");
const tape = require("./tape.cjs");
const uvu = require("./uvu.cjs");
const vitest = require("./vitest.cjs");

module.exports = function runners(tests) {
  const resources = subtests(tests);
  const seen = new WeakSet();
  const attach = (runner, to = runner) => {
    if (seen.has(to)) return;
    seen.add(to);
    resources.disable();
    runner(tests, to);
  };

  const program = /\b(ava|vitest)(\.mjs|(\/entrypoints)?\/cli\.m?js)?$/.exec(process.argv[1] ?? "")?.[1];
  if (program !== undefined) attach(() => tests.leads(program));
  else if (tests.leader === "ava") attach(ava);
  else if (process.env.VITEST) attach(vitest);
  else if (isInstalled("uvu")) uvu(tests);

  wrap(Module, "_load", (load, _, [request]) => {
    if (typeof request !== "string" || !/mocha|jest|jasmine-core|qunit|^\.\.?\/?$|^\.\/lib\/test$/.test(request)) return load();
    if (/(^|\/)jasmine-core(\/lib\/jasmine-core\.js)?$/.test(request)) attach(jasmine);
    const exports = load();
    if (exports?.Runner?.prototype?.runTests && exports.prototype?.loadFiles) attach(mocha, exports);
    if (exports?.prototype?._assert && exports.prototype.timeoutAfter) attach(tape, exports);
    if (/qunit/.test(request) && exports?.testDone && exports.config) attach(qunit, exports);
    const exported = /jest-environment-|test-sequencer/.test(request) ? (exports?.default ?? exports) : undefined;
    if (exported?.prototype?.getVmContext) attach(jest.environment, exported);
    if (exported?.prototype?.cacheResults) attach(jest.sequencer, exported);
    if (!/jest-jasmine2(\/build\/index\.js)?$/.test(request)) return exports;
    // Before Jest 27 the module is the function itself, which cannot be wrapped in place.
    const holder = { default: exports.default ?? exports };
    attach(jest.jasmine, holder);
    return exports.default ? { __esModule: true, ...holder } : holder.default;
  });
};

function isInstalled(name) {
  try {
    return Boolean(require.resolve(name, { paths: [process.cwd()] }));
  } catch {
    return false;
  }
}
