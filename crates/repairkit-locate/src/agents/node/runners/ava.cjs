// AVA, in a worker that runs one file. Its tests are concurrent.
"use strict";

const { fileURLToPath } = require("url");
const { comparison } = require("../errors.cjs");
const { onAssignment, oncePerClass, wrap } = require("../hooks.cjs");

module.exports = function ava(tests) {
  // By the context of a test, which its hooks share.
  const attempts = new WeakMap();
  let previous = Promise.resolve();

  async function attempt(runTest, task, context, file) {
    const copy = context.copy();
    const state = { errors: [], repeats: tests.repeats(file, task.title) };
    attempts.set(copy, state);
    tests.start(task, "ava", file, task.title, !tests.hasVariants);
    const passed = await runTest([task, copy]);
    return { passed, again: tests.end(task, state.errors) };
  }

  // An error of AVA's own holds the values only as a coloured diff.
  const noteValues = oncePerClass((prototype) =>
    wrap(prototype, "createExecutionContext", (create, runnable) => {
      const context = create();
      for (const name of ["is", "deepEqual", "like"].filter((name) => context[name])) {
        wrap(context, name, (assert, _, [actual, expected]) => {
          if (!runnable.assertError) runnable.values = { assertion: name, actual, expected };
          return assert();
        });
      }
      return context;
    }),
  );

  function errorOf({ error }, { values }) {
    if (error.name !== "AssertionError") return error;
    const thrown = error.cause ?? error.savedError;
    const kind = error.assertion?.replace(/^t\.|\(\)$/g, "");
    if (!kind && thrown) return thrown;
    const stack = error.assertionStack ?? (thrown ?? error).stack;
    return comparison(error.message || `t.${kind}() failed`, kind === values?.assertion ? values : {}, stack);
  }

  const attach = oncePerClass((prototype) => {
    wrap(prototype, "runSingle", async (run, _, [runnable]) => {
      noteValues(runnable);
      const [result, state] = [await run(), attempts.get(runnable.contextRef)];
      if (!result.passed) state?.errors.push(errorOf(result, runnable));
      // Reporting a failure takes longer than the test.
      return state?.repeats ? { ...result, passed: true } : result;
    });
    wrap(prototype, "runTest", (runTest, runner, [task, context]) => {
      const file = runner.file.startsWith("file:") ? fileURLToPath(runner.file) : runner.file;
      const skip = () => {
        runner.snapshots?.skipBlock?.(task.title, task.metadata.taskIndex);
        runner.emit("stateChange", { type: "test-passed", title: task.title, duration: 0, logs: [] });
        return true;
      };
      const repeat = async () => {
        for (;;) {
          const { passed, again } = await attempt(runTest, task, context, file);
          if (!again) return passed;
        }
      };
      if (!tests.wants(file, task.title)) return skip();
      // Only one variant can be on at a time.
      return tests.hasVariants ? (previous = previous.then(repeat)) : repeat();
    });
  });
  onAssignment("activeRunnables", attach);
};
