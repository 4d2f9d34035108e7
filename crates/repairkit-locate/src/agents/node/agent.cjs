// Preloaded into every Node process of a test command. It records tests and the lines that they
// run, and can skip all but some tests, repeat them, or stop at the first failure.
"use strict";

const fs = require("fs");
const path = require("path");
const { threadId, isMainThread, Worker } = require("worker_threads");

// Tests may replace any of these with a fake.
const { appendFileSync } = fs;
const { now } = Date;
const { stringify } = JSON;
const kill = process.kill.bind(process);

const folder = process.env.REPAIRKIT_AGENT;
if (folder) start(JSON.parse(fs.readFileSync(path.join(folder, "settings.json"), "utf8")));

function start(settings) {
  const processName = `${process.pid}-${threadId}`;
  const log = path.join(folder, `${processName}.jsonl`);
  const record = (event, fields) => appendFileSync(log, `${stringify({ event, ...fields })}\n`);
  const relative = (file) => path.relative(settings.root, path.resolve(file));
  const coverage = settings.covers ? require("./coverage.cjs")(settings.root, record) : undefined;

  // A process that a test starts is a part of that test, even if it runs tests of its own.
  if (process.env.REPAIRKIT_TEST) {
    const test = JSON.parse(process.env.REPAIRKIT_TEST);
    if (settings.slots.length > 0) record("child");
    if (coverage) process.on("exit", () => record("part", { ...test, lines: coverage.take() }));
    return;
  }

  const { REPAIRKIT_LAUNCH: inherited, ...env } = process.env;
  const own = { folder: process.cwd(), arguments: [process.execPath, ...process.execArgv, ...process.argv.slice(1)], env };
  const running = new Map();
  const deadline = new BigInt64Array(new SharedArrayBuffer(8));
  const setDeadline = (time) => Atomics.store(deadline, 0, BigInt(Math.min(time, settings.deadline)));
  let runner;
  // The whole process group, since a runner would replace a worker that only exits.
  function quit() {
    kill(0, "SIGTERM");
    kill(process.pid, "SIGKILL");
  }
  const variants = settings.slots.length > 0 ? require("./variants.cjs")(settings, record, quit) : undefined;
  variants?.expose(globalThis);

  // Variables may be secret, so they go through a pipe. One write each keeps processes' lines apart.
  function announce(runner, { env, ...launch }) {
    record("runner", { runner, launch, process: processName });
    if (settings.environments === null) return;
    for (const variable of Object.entries(env)) appendFileSync(settings.environments, `${stringify([processName, ...variable])}\n`);
  }

  // Tests that run at once share what ran meanwhile.
  function collect() {
    const lines = coverage ? coverage.take() : [];
    for (const test of running.values()) test.lines.push(...lines);
    if (running.size === 0 && lines.length > 0) record("setup", { lines });
  }

  const tests = {
    // For the main process of a runner whose workers cannot be started alone.
    leads() {
      process.env.REPAIRKIT_LAUNCH = stringify(own);
    },
    wantsFile: (file) => !settings.skipped_files.includes(relative(file)),
    wants(file, name) {
      const isWithin = (it) => it.name === name || it.name.startsWith(`${name} > `);
      return settings.only.length === 0 || settings.only.some((it) => it.file === relative(file) && isWithin(it));
    },
    // Whether a test is to run again for as long as `end` says so.
    repeats: (file, name) => variants?.repeats({ file: relative(file), name }),
    // For a runner whose tests have a global object of their own.
    enters: (global) => variants?.expose(global),
    start(key, by, file, name) {
      if (runner === undefined) {
        runner = by;
        announce(runner, inherited && ["jest", "vitest"].includes(by) ? JSON.parse(inherited) : own);
      }
      collect();
      const id = { file: relative(file), name };
      running.set(key, { id, lines: [], started: now() });
      process.env.REPAIRKIT_TEST = stringify(id);
      setDeadline(now() + (variants?.start(id) ?? settings.test_limit));
    },
    end(key, errors, hung = false) {
      const test = running.get(key);
      if (test === undefined) return false;
      collect();
      tests.forget(key);
      const failure = errors.length > 0 ? errors.map(describe).join("\n") : null;
      if (variants) return !hung && variants.end(test.id, failure);
      record("test", { ...test.id, failure, hung, milliseconds: now() - test.started, lines: test.lines });
      if (failure !== null && settings.stops_at_failure) quit();
      return false;
    },
    // For a test that was skipped, or that only holds others.
    forget(key) {
      running.delete(key);
      if (running.size > 0) return;
      delete process.env.REPAIRKIT_TEST;
      setDeadline(Infinity);
    },
  };
  require("./runners.cjs")(tests, coverage);

  function finish(failed, hung) {
    for (const key of [...running.keys()]) tests.end(key, [new Error(hung ? "the test did not end" : "the process ended during the test")], hung);
    collect();
    if (runner === undefined) announce("program", { ...own, env: {} });
    record("exit", { file: relative(process.argv[1] ?? "."), failed, hung });
  }
  process.on("exit", (status) => finish((process.exitCode ?? status) !== 0, false));

  if (settings.watches && isMainThread && !process.execArgv.includes("--test")) {
    globalThis[Symbol.for("repairkit.hang")] = () => {
      finish(true, true);
      quit();
    };
    setDeadline(Infinity);
    const options = { workerData: deadline, execArgv: [], env: {} };
    new Worker(path.join(__dirname, "watchdog.cjs"), options).unref();
  }
}

function describe(error) {
  if (error?.stack === undefined) return String(error?.message ?? error);
  const stack = String(error.stack);
  const text = stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
  return error.cause?.stack === undefined || error.cause === error ? text : `${text}\n${error.cause.stack}`;
}
