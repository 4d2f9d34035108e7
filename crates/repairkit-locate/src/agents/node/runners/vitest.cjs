// Vitest keeps the task that it is at in its worker's state.
"use strict";

const { wrap } = require("../hooks.cjs");

const ENDLESS = 2 ** 30;

// The state is defined on the global object, or on the context that a `vm` pool makes for each file.
module.exports = function vitest(tests) {
  const watched = new WeakSet();
  wrap(Object, "defineProperty", (define, _, [, name, property]) => {
    if (name === "__vitest_worker__" && property.value && !watched.has(property.value)) {
      watched.add(property.value);
      watch(tests, property.value);
    }
    return define();
  });
};

function watch(tests, state) {
  let { current } = state;
  const started = new Set();
  Object.defineProperty(state, "current", {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(task) {
      current = task;
      for (const test of started) if (test.result?.duration !== undefined) end(test);
      // Only one variant can be on at a time.
      for (const child of (tests.hasVariants && task?.tasks) || []) child.concurrent = false;
      if (task !== undefined && task.tasks === undefined) start(task);
    },
  });

  function start(test) {
    const names = [];
    for (let task = test; task && task.filepath === undefined; task = task.suite) names.unshift(task.name);
    const [file, name] = [test.file.filepath, names.filter(Boolean).join(" > ")];
    if (!tests.wants(file, name)) return void (test.mode = "skip");
    started.add(test);
    tests.start(test, "vitest", file, name, test.concurrent);
    if (tests.repeats(file, name)) test.repeats = repeatsOf(test, file, name);
  }

  function end(test) {
    started.delete(test);
    if (test.result.state === "fail") tests.end(test, errorsOf(test) ?? ["failed"]);
    else if (test.result.state === "pass") tests.end(test, []);
    else tests.forget(test);
  }

  // Vitest compares its count of runs with this before each, so a run ends when the number is read.
  function repeatsOf(test, file, name) {
    let reads = 0;
    function valueOf() {
      if (reads++ === 0) return ENDLESS;
      const again = tests.end(test, errorsOf(test) ?? []);
      Object.assign(test.result, { state: again ? "run" : "pass", errors: undefined });
      if (again) tests.start(test, "vitest", file, name);
      return again ? ENDLESS : -1;
    }
    return { valueOf };
  }
}

// Vitest has turned the values into text, and says "undefined" where there are none.
function errorsOf(test) {
  return test.result.errors?.map(({ message, stack, cause, expected, actual }) => {
    const values = expected === "undefined" && actual === "undefined" ? {} : { expected, actual, isPrinted: true };
    return { message, stack, cause, ...values };
  });
}
