// `node:test` and tap, whose tests may hold subtests.
"use strict";

const { createHook } = require("async_hooks");
const { titles, wrap } = require("../hooks.cjs");

// Each test of `node:test` and of tap has an asynchronous resource, which is the only way to its class.
module.exports = function watchResources(tests) {
  function prototypeOf(object, isWanted) {
    const prototype = object && Object.getPrototypeOf(object);
    return !prototype || isWanted(prototype) ? prototype : prototypeOf(prototype, isWanted);
  }
  let tapRoot;
  const hook = createHook({
    init(_, type, __, resource) {
      if (type === "Test") {
        hook.disable();
        const prototype = prototypeOf(resource, (above) => above.constructor.name === "Test");
        if (prototype?.postRun) nodeTest(prototype, tests);
      } else if (type.startsWith("tap.")) {
        // A resource is given its test only after this call, so the first one is read when the second is made.
        const prototype = prototypeOf((tapRoot ??= resource).test, (above) => Object.getOwnPropertyNames(above).includes("main"));
        if (!prototype) return;
        hook.disable();
        tap(prototype, tests);
      }
    },
  });
  return hook.enable();
};

// For runners without retries. A test's body becomes a loop over subtests, which each stand for it.
function subtestLoops(tests, runner) {
  const loops = new WeakMap();
  const isWithin = (test) => test && (loops.has(test) || isWithin(test.parent));
  return {
    isWithin,
    fail: (subtest, errors) => loops.get(subtest.parent)?.push(...errors),
    bodyOf(test, file, name, body) {
      const errors = [];
      loops.set(test, errors);
      return async (context) => {
        do {
          tests.start(test, runner, file, name);
          await context.test("again", body);
        } while (tests.end(test, errors.splice(0)));
      };
    },
  };
}

function nodeTest(prototype, tests) {
  const loops = subtestLoops(tests, "node:test");
  wrap(prototype, "run", (run, test) => {
    if (Object.getPrototypeOf(test) !== prototype || !test.parent || test.skipped || loops.isWithin(test)) return run();
    const [file, name] = [process.argv[1] ?? ".", titles(test, "parent", "name")];
    if (tests.repeats(file, name)) test.fn = loops.bodyOf(test, file, name, test.fn);
    else if (tests.wants(file, name)) tests.start(test, "node:test", file, name);
    else Object.assign(test, { skipped: true, fn() {} });
    return run();
  });
  wrap(prototype, "postRun", (postRun, test) => {
    const errors = test.error && !test.isTodo ? [test.error.cause ?? test.error] : [];
    const onlyHolds = test.subtests.length > 0 && !tests.isChosen(test);
    if (loops.isWithin(test)) loops.fail(test, errors);
    else if (errors.length === 0 && (onlyHolds || test.skipped)) tests.forget(test);
    else tests.end(test, errors);
    return postRun();
  });
}

function tap(prototype, tests) {
  const [subtests, loops] = [new WeakMap(), subtestLoops(tests, "tap")];
  wrap(prototype, "main", (main, test) => {
    if (!test.parent) return main();
    subtests.set(test.parent, (subtests.get(test.parent) ?? new Set()).add(test.name));
    const [file, name] = [process.argv[1] ?? ".", titles(test, "parent", "name")];
    if (!loops.isWithin(test)) {
      if (tests.repeats(file, name)) test.cb = loops.bodyOf(test, file, name, test.cb);
      else if (tests.wants(file, name)) tests.start(test, "tap", file, name);
      else test.cb = () => test.end();
    }
    test.once("complete", ({ ok, failures }) => {
      // A parent repeats the failures of its subtests.
      const own = failures.filter((failure) => !subtests.get(test)?.has(failure.name));
      if (own.length === 0 && subtests.has(test) && !tests.isChosen(test)) return tests.forget(test);
      // tap takes the word that marks a frame out of its stack traces.
      const errors = own.map(({ name, diag, tapError }) => ({
        message: diag?.diff ? `${name}\n${diag.diff}` : (tapError ?? name),
        expected: diag?.wanted,
        actual: diag?.found,
        stack: typeof diag?.stack === "string" ? diag.stack.replace(/^(?=.)/gm, "    at ") : undefined,
      }));
      if (!ok && errors.length === 0) errors.push("failed");
      if (loops.isWithin(test)) loops.fail(test, errors);
      else tests.end(test, errors);
    });
    return main();
  });
}
