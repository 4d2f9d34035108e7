// Tells the agent where each runner's tests start and end, and skips those that it does not want.
// No runner lets a preloaded script add a listener, so each is recognised as it loads.
"use strict";

const { createHook } = require("async_hooks");
const Module = require("module");
const vm = require("vm");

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

function nodeTest(prototype, tests, coverage) {
  wrap(prototype, "run", (run, test) => {
    if (Object.getPrototypeOf(test) !== prototype || !test.parent || test.skipped) return run();
    const [file, name] = [process.argv[1] ?? ".", titles(test, "parent", "name")];
    if (tests.wants(file, name)) tests.start(test, "node:test", file, name);
    else Object.assign(test, { skipped: true, fn() {} });
    return run();
  });
  wrap(prototype, "postRun", (postRun, test) => {
    const errors = test.error && !test.isTodo ? [test.error.cause ?? test.error] : [];
    // A parent would repeat the lines of its subtests, but it may be the test that is being mended.
    const onlyHolds = test.subtests.length > 0 && coverage !== undefined;
    if (errors.length === 0 && (onlyHolds || test.skipped)) tests.forget(test);
    else tests.end(test, errors);
    return postRun();
  });
}

function tap(prototype, tests, coverage) {
  const subtests = new WeakMap();
  wrap(prototype, "main", (main, test) => {
    if (!test.parent) return main();
    subtests.set(test.parent, (subtests.get(test.parent) ?? new Set()).add(test.name));
    const [file, name] = [process.argv[1] ?? ".", titles(test, "parent", "name")];
    if (!tests.wants(file, name)) {
      test.cb = () => test.end();
      return main();
    }
    tests.start(test, "tap", file, name);
    test.once("complete", ({ ok, failures }) => {
      // A parent repeats the failures and the lines of its subtests, but it may be the test that is being mended.
      const own = failures.filter((it) => !subtests.get(test)?.has(it.name));
      if (own.length === 0 && subtests.has(test) && coverage !== undefined) return tests.forget(test);
      // tap takes the word that marks a frame out of its stack traces.
      const errors = own.map(({ name, diag, tapError }) => ({
        message: tapError ?? name,
        stack: typeof diag?.stack === "string" ? diag.stack.replace(/^(?=.)/gm, "    at ") : undefined,
      }));
      tests.end(test, ok || errors.length > 0 ? errors : ["failed"]);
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
  wrap(Environment.prototype, "handleTestEvent", (handle, environment, [{ name, test }]) => {
    if (name === "test_start") {
      const file = environment.global[Symbol.for("$$jest-matchers-object")].state.testPath;
      const title = titles(test, "parent", "name");
      if (tests.wants(file, title)) tests.start(test, "jest", file, title);
      else test.mode = "skip";
    }
    const isRetried = test?.errors.length > 0 && test.invocations <= environment.global[Symbol.for("RETRY_TIMES")];
    if (name === "test_skip" || name === "test_todo" || (name === "test_done" && isRetried)) tests.forget(test);
    // An error may come as a pair, with the place where its test was declared.
    if (name === "test_done") tests.end(test, test.errors.map((it) => (Array.isArray(it) ? (it[0] ?? it[1]) : it)));
    return handle();
  });
}

// The runner that was Jest's default before version 27. It makes the classes anew for each file.
function jestJasmine(holder, tests) {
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
        if (status === "passed" || status === "failed") tests.end(this, failedExpectations);
        else tests.forget(this);
        onComplete?.();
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
    },
  });
}
