// Jasmine. A spec executes itself in older versions, and a tree runner does that in newer ones.
"use strict";

const { comparison } = require("../errors.cjs");
const { callerFile, onAssignment, oncePerClass, wrap } = require("../hooks.cjs");

module.exports = function jasmine(tests) {
  const [files, errors, values] = [new WeakMap(), new WeakMap(), new WeakMap()];

  // The last function among the first two arguments is called when the spec is done.
  function execute(run, spec, given) {
    const [file, name, body] = [files.get(spec), spec.getFullName(), spec.queueableFn.fn];
    if (!tests.wants(file, name)) spec.pend();
    if (spec.markedPending) return run();
    const index = typeof given[1] === "function" ? 1 : 0;
    function attempt() {
      errors.set(spec, []);
      tests.start(spec, "jasmine", file, name);
      return run(Object.assign([...given], { [index]: done }));
    }
    function done(...result) {
      if (spec.markedPending) tests.forget(spec);
      if (!tests.end(spec, errors.get(spec))) return given[index]?.(...result);
      spec.queueableFn.fn = body;
      spec.reset?.();
      return attempt();
    }
    return attempt();
  }

  const attach = oncePerClass((prototype) => {
    wrap(prototype, "addExpectationResult", (add, spec, [passed, result]) => {
      const { error, message, errorForStack = new Error() } = passed ? {} : result;
      if (!passed) errors.get(spec)?.push(message ? comparison(message, result.matcherName ? values.get(spec) : {}, (error ?? errorForStack).stack) : error);
      return add();
    });
    if (prototype.execute) wrap(prototype, "execute", execute);
  });
  onAssignment("queueableFn", (spec) => {
    if (!spec.addExpectationResult) return;
    files.set(spec, callerFile(tests.root));
    attach(spec);
    // Newer results do not hold the values that were compared.
    wrap(spec, "expectationFactory", (expect, _, [actual]) => {
      const expectation = expect();
      for (const name of ["toBe", "toEqual"]) {
        wrap(expectation, name, (match, _, [expected]) => values.set(spec, { expected, actual }) && match());
      }
      values.delete(spec);
      return expectation;
    });
  });
  onAssignment("TreeRunner", (_, { prototype }) => {
    if (prototype?._executeSpec) wrap(prototype, "_executeSpec", (run, _, given) => execute(run, given[0], given));
  });
};
