// tape, whose tests go on after a failed assertion.
"use strict";

const { comparison } = require("../errors.cjs");
const { callerFile, onAssignment, wrap } = require("../hooks.cjs");

module.exports = function tape(tests, Test) {
  const [files, parents, repeated] = [new WeakMap(), new WeakMap(), new WeakSet()];
  const nameOf = (test) => (parents.has(test) ? `${nameOf(parents.get(test))} > ${test.name}` : test.name);
  const fileOf = (test) => (parents.has(test) ? fileOf(parents.get(test)) : files.get(test));
  onAssignment("_progeny", (test) => {
    files.set(test, callerFile(tests.root));
    test.on("test", (child) => parents.set(child, test));
  });

  function gather(test, errors) {
    test.on("result", (result) => {
      if (typeof result === "string" || result.ok || result.todo) return;
      errors.push(comparison(result.name, result, result.error?.stack));
    });
    // tape itself complains only after the test has ended.
    test.prependOnceListener("end", () => test._plan !== undefined && test._pendingAsserts() && errors.push("plan != count"));
  }

  // The test's body runs as a test of its own, which no harness reports.
  function attempt(name, body) {
    return new Promise((resolve) => {
      const [test, errors] = [new Test(name, body), []];
      const follow = (each) => {
        repeated.add(each);
        gather(each, errors);
        each.on("test", follow);
      };
      const end = (...thrown) => {
        process.off("uncaughtException", end).off("beforeExit", stall);
        resolve([...errors, ...thrown.slice(0, 1)]);
      };
      const stall = () => end("the test did not end");
      follow(test);
      test.once("end", () => end());
      process.on("uncaughtException", end).on("beforeExit", stall);
      try {
        test.run();
      } catch (error) {
        end(error);
      }
    });
  }

  async function repeat(test, file, name, body) {
    do tests.start(test, "tape", file, name);
    while (tests.end(test, await attempt(test.name, body)));
    test.end();
  }

  wrap(Test.prototype, "run", (run, test) => {
    if (repeated.has(test) || test._skip || !test._cb) return run();
    const [file, name, body, errors] = [fileOf(test), nameOf(test), test._cb, []];
    if (tests.repeats(file, name)) {
      Object.assign(test, { _cb: () => void repeat(test, file, name, body), _timeout: undefined });
    } else if (!tests.wants(file, name)) {
      test._skip = true;
    } else {
      const onlyHolds = () => errors.length === 0 && test.pendingCount > 0 && !tests.isChosen(test);
      // The listener of its parent starts the next test.
      test.prependOnceListener("end", () => (onlyHolds() ? tests.forget(test) : tests.end(test, errors)));
      gather(test, errors);
      tests.start(test, "tape", file, name);
    }
    return run();
  });
};
