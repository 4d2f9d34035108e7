// QUnit. A test that is to run again goes to the end of its queue, and does not finish.
"use strict";

const { comparison } = require("../errors.cjs");
const { callerFile, onAssignment, oncePerClass, wrap } = require("../hooks.cjs");

module.exports = function qunit(tests, QUnit) {
  const [files, errors] = [new WeakMap(), new WeakMap()];
  const id = (test) => [files.get(test), [test.module.name, test.testName].filter(Boolean).join(" > ")];

  const attach = oncePerClass((prototype) => {
    wrap(prototype, "valid", (valid, test) => valid() && (!files.has(test) || tests.wants(...id(test))));
    wrap(prototype, "before", (before, test) => {
      errors.set(test, []);
      if (!test.skip && !test.todo) tests.start(test, "qunit", ...id(test));
      return before();
    });
    wrap(prototype, "pushResult", (push, test, [result]) => {
      if (!result.result) errors.get(test)?.push(comparison(result.message ?? "failed", result, result.source ?? new Error().stack));
      return push();
    });
    wrap(prototype, "finish", (finish, test) => {
      if (!tests.repeats(...id(test))) {
        const finished = finish();
        tests.end(test, errors.get(test));
        return finished;
      }
      if (!tests.end(test, errors.get(test))) return finish();
      Object.assign(test, { assertions: [], steps: [], expected: null });
      QUnit.config.current = undefined;
      return test.queue();
    });
  });
  onAssignment("testReport", (test) => {
    if (!test.pushResult) return;
    files.set(test, callerFile(tests.root));
    attach(test);
  });
};
