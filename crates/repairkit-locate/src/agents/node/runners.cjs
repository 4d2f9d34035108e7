// Tells the agent where each runner's tests start and end, and skips or repeats them as it wants.
// No runner lets a preloaded script add a listener, so each is recognised as it loads.
"use strict";

const { createHook } = require("async_hooks");
const Module = require("module");
const vm = require("vm");

// Most runners repeat only a test that has failed.
const AGAIN = new Error("the test is to run again");
const ENDLESS = 2 ** 30;

module.exports = function runners(tests, coverage) {
  const nodeHook = watchResources(tests, coverage);
  const seen = new WeakSet();
  const attach = (to, runner) => {
    if (seen.has(to)) return;
    seen.add(to);
    nodeHook.disable();
    runner(to, tests);
  };

  wrap(Module, "_load", (load, _, [request]) => {
    const exports = load();
    if (typeof request !== "string" || !/mocha|jest|^\.\.?\/?$/.test(request)) return exports;
    if (exports?.Runner?.prototype?.runTests && exports.prototype?.loadFiles) attach(exports, mocha);
    const exported = /jest-environment-|test-sequencer/.test(request) ? (exports?.default ?? exports) : undefined;
    if (exported?.prototype?.getVmContext) attach(exported, jestEnvironment);
    if (exported?.prototype?.cacheResults) attach(exported, jestSequencer);
    if (!/jest-jasmine2(\/build\/index\.js)?$/.test(request)) return exports;
    // Before Jest 27 the module is the function itself, which cannot be wrapped in place.
    const holder = { default: exports.default ?? exports };
    attach(holder, jestJasmine);
    return exports.default ? { __esModule: true, ...holder } : holder.default;
  });

  if (/\bvitest(\.mjs)?$/.test(process.argv[1] ?? "")) {
    nodeHook.disable();
    tests.leads();
  }
  // A worker of Vitest has its state by the time that it evaluates a module.
  const findVitest = () => globalThis.__vitest_worker__ && attach(globalThis.__vitest_worker__, vitest);
  coverage?.onScript(findVitest);
  wrap(vm, "runInThisContext", (run) => {
    findVitest();
    return run();
  });
};

// Replaces a method by one that is given the original call, the receiver and the arguments.
function wrap(object, name, around) {
  const original = object[name];
  object[name] = function (...given) {
    return around(() => original?.apply(this, given), this, given);
  };
}

// The titles from the outermost suite to a test.
function titles(test, parent, title) {
  const all = [];
  for (let it = test; it?.[parent]; it = it[parent]) all.unshift(it[title]);
  return all.join(" > ");
}

// Each test of `node:test` and of tap has an asynchronous resource, which is the only way to its class.
function watchResources(tests, coverage) {
  function prototypeOf(object, isWanted) {
    const prototype = object && Object.getPrototypeOf(object);
    return !prototype || isWanted(prototype) ? prototype : prototypeOf(prototype, isWanted);
  }
  let tapRoot;
  const hook = createHook({
    init(_, type, __, resource) {
      if (type === "Test") {
        hook.disable();
        const prototype = prototypeOf(resource, (it) => it.constructor.name === "Test");
        if (prototype?.postRun) nodeTest(prototype, tests, coverage);
      } else if (type.startsWith("tap.")) {
        // A resource is given its test only after this call, so the first one is read when the second is made.
        const prototype = prototypeOf((tapRoot ??= resource).test, (it) => Object.getOwnPropertyNames(it).includes("main"));
        if (!prototype) return;
        hook.disable();
        tap(prototype, tests, coverage);
      }
    },
  });
  return hook.enable();
}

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

function nodeTest(prototype, tests, coverage) {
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
    // A parent would repeat the lines of its subtests, but it may be the test that is being mended.
    const onlyHolds = test.subtests.length > 0 && coverage !== undefined;
    if (loops.isWithin(test)) loops.fail(test, errors);
    else if (errors.length === 0 && (onlyHolds || test.skipped)) tests.forget(test);
    else tests.end(test, errors);
    return postRun();
  });
}

function tap(prototype, tests, coverage) {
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
      // A parent repeats the failures and the lines of its subtests, but it may be the test that is being mended.
      const own = failures.filter((it) => !subtests.get(test)?.has(it.name));
      if (own.length === 0 && subtests.has(test) && coverage !== undefined) return tests.forget(test);
      // tap takes the word that marks a frame out of its stack traces.
      const errors = own.map(({ name, diag, tapError }) => ({
        message: tapError ?? name,
        stack: typeof diag?.stack === "string" ? diag.stack.replace(/^(?=.)/gm, "    at ") : undefined,
      }));
      if (!ok && errors.length === 0) errors.push("failed");
      if (loops.isWithin(test)) loops.fail(test, errors);
      else tests.end(test, errors);
    });
    return main();
  });
}

function mocha(Mocha, tests) {
  for (const name of ["loadFiles", "loadFilesAsync"].filter((it) => Mocha.prototype[it])) {
    wrap(Mocha.prototype, name, (load, instance) => {
      if (!isRunning) instance.files = instance.files.filter(tests.wantsFile);
      return load();
    });
  }
  const id = (test) => [test.file ?? test.parent?.file ?? ".", titles(test, "parent", "title")];
  function prune(suite) {
    suite.tests = suite.tests.filter((test) => tests.wants(...id(test)));
    suite.suites.forEach(prune);
  }
  const { runTest } = Mocha.Runner.prototype;
  Mocha.Runner.prototype.runTest = function (done) {
    const { test } = this;
    if (!test || !tests.repeats(...id(test))) return runTest.call(this, done);
    test.retries(ENDLESS);
    return runTest.call(this, (error) => done(tests.end(test, error ? [error] : []) ? AGAIN : undefined));
  };
  let isRunning = false;
  wrap(Mocha.Runner.prototype, "run", (run, runner) => {
    // A test may start a runner of its own.
    if (isRunning) return run();
    isRunning = true;
    prune(runner.suite);
    let current;
    runner.on("test", (test) => {
      tests.forget(current);
      tests.start((current = test), "mocha", ...id(test));
    });
    runner.on("pending", () => tests.forget(current));
    runner.on("pass", () => tests.end(current, []));
    runner.on("fail", (_, error) => tests.end(current, [error]));
    runner.on("end", () => {
      tests.forget(current);
      isRunning = false;
    });
    return run();
  });
}

function jestSequencer(Sequencer, tests) {
  tests.leads();
  wrap(Sequencer.prototype, "sort", (sort) => {
    const wanted = (files) => files.filter((it) => tests.wantsFile(it.path));
    const sorted = sort();
    return sorted.then ? sorted.then(wanted) : wanted(sorted);
  });
}

function jestEnvironment(Environment, tests) {
  const RETRY_TIMES = Symbol.for("RETRY_TIMES");
  wrap(Environment.prototype, "handleTestEvent", (handle, { global }, [{ name, test, describeBlock }]) => {
    const id = (test) => [global[Symbol.for("$$jest-matchers-object")].state.testPath, titles(test, "parent", "name")];
    if (name === "setup") tests.enters(global);
    if (name === "run_describe_start" && describeBlock.children.some((it) => tests.repeats(...id(it)))) global[RETRY_TIMES] = ENDLESS;
    if (name === "test_start") {
      if (tests.wants(...id(test))) tests.start(test, "jest", ...id(test));
      else test.mode = "skip";
    }
    if (name === "test_skip" || name === "test_todo") tests.forget(test);
    if (name === "test_done") {
      // An error may come as a pair, with the place where its test was declared.
      const errors = test.errors.map((it) => (Array.isArray(it) ? (it[0] ?? it[1]) : it));
      if (global[RETRY_TIMES] === ENDLESS) test.errors = tests.end(test, errors) ? [AGAIN] : [];
      else if (errors.length > 0 && test.invocations <= global[RETRY_TIMES]) tests.forget(test);
      else tests.end(test, errors);
    }
    return handle();
  });
}

// The runner that was Jest's default before version 27. It makes the classes anew for each file.
function jestJasmine(holder, tests) {
  wrap(holder, "default", (run, _, [, , environment, , file]) => {
    tests.enters(environment.global);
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

// Vitest keeps the task that it is at in its worker's state.
function vitest(state, tests) {
  let current = state.current;
  const isTest = (task) => task !== undefined && task.tasks === undefined;
  Object.defineProperty(state, "current", {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(task) {
      if (isTest(current) && current.result?.state === "fail") tests.end(current, current.result.errors ?? ["failed"]);
      else if (isTest(current) && current.result?.state === "pass") tests.end(current, []);
      else tests.forget(current);
      current = task;
      if (!isTest(task)) return;
      const names = [];
      for (let it = task; it && it.filepath === undefined; it = it.suite) names.unshift(it.name);
      const [file, name] = [task.file.filepath, names.filter(Boolean).join(" > ")];
      if (tests.wants(file, name)) tests.start(task, "vitest", file, name);
      else task.mode = "skip";
      if (tests.repeats(file, name)) task.repeats = repeatsOf(task, file, name);
    },
  });

  // Vitest compares its count of runs with this before each, so a run ends when the number is read.
  function repeatsOf(task, file, name) {
    let reads = 0;
    function valueOf() {
      if (reads++ === 0) return ENDLESS;
      const again = tests.end(task, task.result.errors ?? []);
      Object.assign(task.result, { state: again ? "run" : "pass", errors: undefined });
      if (again) tests.start(task, "vitest", file, name);
      return again ? ENDLESS : -1;
    }
    return { valueOf };
  }
}
