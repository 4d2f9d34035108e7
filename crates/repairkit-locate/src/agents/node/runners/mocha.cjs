// Mocha.
"use strict";

const { titles, wrap } = require("../hooks.cjs");

// Mocha repeats only a test that has failed.
const AGAIN = new Error("the test is to run again");
const ENDLESS = 2 ** 30;

module.exports = function mocha(tests, Mocha) {
  for (const name of ["loadFiles", "loadFilesAsync"].filter((name) => Mocha.prototype[name])) {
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
    // The reporter turns the values of an error into text.
    runner.prependListener("fail", (_, error) => tests.end(current, [error]));
    runner.on("end", () => {
      tests.forget(current);
      isRunning = false;
    });
    return run();
  });
};
