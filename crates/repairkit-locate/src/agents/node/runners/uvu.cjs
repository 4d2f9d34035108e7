// uvu, which shows a suite only as it empties it, just after queueing its run.
"use strict";

const { callerFile, onAssignment, wrap } = require("../hooks.cjs");

module.exports = function uvu(tests) {
  onAssignment("UVU_QUEUE", () =>
    wrap(Object, "assign", (assign, _, [suite, emptied]) => {
      if (emptied?.bEach && suite?.bEach) adopt(tests, suite);
      return assign();
    }),
  );
};

// The hooks become part of each test, so that they are repeated with it.
function adopt(tests, suite) {
  const [file, before, after] = [callerFile(tests.root), suite.bEach.splice(0), suite.aEach.splice(0)];
  for (const test of [...suite.tests, ...suite.only]) {
    const [name, body] = [[suite.state.__suite__, test.name].filter(Boolean).join(" > "), test.handler];
    test.handler = async (state) => {
      if (!tests.wants(file, name)) return;
      let errors;
      do {
        errors = [];
        tests.start(test, "uvu", file, name);
        for (const steps of [[...before, body], after]) {
          try {
            for (const step of steps) await step(state);
          } catch (error) {
            errors.push(error);
          }
        }
      } while (tests.end(test, errors));
      if (errors.length > 0) throw errors[0];
    };
  }
}
