// Jest.
"use strict";

const { titles, wrap } = require("../hooks.cjs");

// Jest repeats only a test that has failed.
const AGAIN = new Error("the test is to run again");
const ENDLESS = 2 ** 30;

function sequencer(tests, Sequencer) {
  tests.leads("jest");
  wrap(Sequencer.prototype, "sort", (sort) => {
    const wanted = (files) => files.filter((file) => tests.wantsFile(file.path));
    const sorted = sort();
    return sorted.then ? sorted.then(wanted) : wanted(sorted);
  });
}

function environment(tests, Environment) {
  const RETRY_TIMES = Symbol.for("RETRY_TIMES");
  const asserted = new WeakMap();
  wrap(Environment.prototype, "handleTestEvent", (handle, { global }, [{ name, test, describeBlock, error }]) => {
    const id = (test) => [global[Symbol.for("$$jest-matchers-object")].state.testPath, titles(test, "parent", "name")];
    if (name === "run_describe_start" && describeBlock.children.some((child) => tests.repeats(...id(child)))) global[RETRY_TIMES] = ENDLESS;
    if (name === "test_start") {
      if (tests.wants(...id(test))) tests.start(test, "jest", ...id(test));
      else test.mode = "skip";
    }
    if (name === "test_skip" || name === "test_todo") tests.forget(test);
    // Jest replaces an error of `node:assert` by its own text.
    if (name === "test_fn_failure" && error?.code === "ERR_ASSERTION") asserted.set(test, error);
    if (name === "test_done") {
      // An error may come as a pair, with the place where its test was declared.
      const errors = asserted.has(test) ? [asserted.get(test)] : test.errors.map((error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error));
      asserted.delete(test);
      if (global[RETRY_TIMES] === ENDLESS) test.errors = tests.end(test, errors) ? [AGAIN] : [];
      else if (errors.length > 0 && test.invocations <= global[RETRY_TIMES]) tests.forget(test);
      else tests.end(test, errors);
    }
    return handle();
  });
}

// The runner that was Jest's default before version 27. It makes the classes anew for each file.
function jasmine(tests, holder) {
  wrap(holder, "default", (run, _, [, , environment, , file]) => {
    const result = run();
    const { prototype } = environment.global.jasmine.Spec;
    const { execute } = prototype;
    prototype.execute = function (onComplete, enabled) {
      const name = this.getFullName();
      if (enabled === false || !tests.wants(file, name)) return execute.call(this, onComplete, false);
      tests.start(this, "jest", file, name);
      const end = () => {
        const { status, failedExpectations } = this.result;
        if (status !== "passed" && status !== "failed") tests.forget(this);
        if (!tests.end(this, failedExpectations)) return onComplete?.();
        Object.assign(this.result, { status: "passed", failedExpectations: [] });
        return this.execute(onComplete, enabled);
      };
      return execute.call(this, end, enabled);
    };
    return result;
  });
}

module.exports = { sequencer, environment, jasmine };
