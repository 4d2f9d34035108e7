// Preloaded into every Node process of a test command. It records tests and the probes that they
// hit, and can skip all but some tests, repeat them, or stop at the first failure.
"use strict";

const { spawnSync } = require("child_process");
const fs = require("fs");
const path = require("path");
const { threadId, isMainThread, Worker } = require("worker_threads");
const { describe, compared } = require("./errors.cjs");
const { defineEverywhere, passOn } = require("./hooks.cjs");

// Tests may replace any of these with a fake.
const { appendFileSync } = fs;
const { now } = Date;
const { stringify } = JSON;
const { setTimeout, clearTimeout } = globalThis;
const [kill, exit] = [process.kill.bind(process), process.exit.bind(process)];

const IDLE_MILLISECONDS = 8000;

// No variable leads here, since a task runner may drop those that it does not know.
const folder = path.join(__dirname, "..", "records");
start(JSON.parse(fs.readFileSync(path.join(folder, "settings.json"), "utf8")));

function append(file, line) {
  try {
    appendFileSync(file, `${line}\n`);
  } catch {
    // A test has replaced the file system, as mock-fs does.
    spawnSync("/bin/sh", ["-c", 'cat >> "$0"', file], { input: `${line}\n` });
  }
}

function start(settings) {
  // A linter in front of the tests would refuse the probes.
  const program = /\/node_modules\/.*?([^/]+?)(\.[cm]?js)?$/.exec(process.argv[1] ?? "")?.[1];
  const onlyChecks = settings.linters.includes(program) || (program === "tsc" && process.argv.includes("--noEmit"));
  if (onlyChecks && settings.probes > 0 && !process.env.REPAIRKIT_TEST) process.exit(0);
  // The compiler writes its output in spite of what it has against them.
  if (program === "tsc" && settings.probes > 0 && !process.env.REPAIRKIT_TEST) process.on("exit", () => (process.exitCode = 0));

  const processName = `${process.pid}-${threadId}`;
  const log = path.join(folder, `${processName}.jsonl`);
  const record = (event, fields) => append(log, stringify({ event, ...fields }));
  const relative = (file) => path.relative(settings.root, path.resolve(file));
  const deadline = new BigInt64Array(new SharedArrayBuffer(8));
  const setDeadline = (time) => Atomics.store(deadline, 0, BigInt(Math.min(time, settings.deadline)));
  let [hang, flush] = [() => {}, () => {}];
  // What runs outside a test is written at once, since a server may be killed.
  const coverage = settings.probes > 0 ? require("./probes.cjs")(settings, deadline, () => hang(), () => flush()) : undefined;
  function recordNew(event, fields) {
    const probes = coverage?.takeNew() ?? [];
    if (probes.length > 0) record(event, { ...fields, probes });
  }
  setDeadline(Infinity);
  if (coverage) passOn(["NODE_OPTIONS", "REPAIRKIT_TEST"]);

  // A process that a test starts is a part of that test, even if it runs tests of its own.
  if (process.env.REPAIRKIT_TEST) {
    const test = JSON.parse(process.env.REPAIRKIT_TEST);
    if (settings.slots.length > 0) record("child");
    hang = flush = () => recordNew("part", test);
    process.on("exit", flush);
    return;
  }

  const { REPAIRKIT_LAUNCH: inherited, ...env } = process.env;
  const leader = inherited && JSON.parse(inherited);
  const own = { folder: process.cwd(), arguments: [process.execPath, ...process.execArgv, ...process.argv.slice(1)], env };
  const running = new Map();
  let runner;
  // The whole process group, since a runner would replace a worker that only exits.
  function quit() {
    kill(0, "SIGTERM");
    kill(process.pid, "SIGKILL");
  }
  const variants = settings.slots.length > 0 ? require("./variants.cjs")(settings, record, quit) : undefined;
  if (variants) defineEverywhere("__repairkit", variants.isOn);

  // Variables may be secret, so they go through a pipe. One write each keeps processes' lines apart.
  function announce(runner, { env, ...launch }) {
    record("runner", { runner, launch, process: processName });
    if (settings.environments === null) return;
    for (const variable of Object.entries(env)) append(settings.environments, stringify([processName, ...variable]));
  }

  // Tests that run at once share what cannot be traced to one of them.
  function collect() {
    if (running.size === 0) return recordNew("setup");
    const probes = coverage ? coverage.take() : [];
    for (const test of running.values()) for (const probe of probes) test.probes.add(probe);
  }
  flush = () => running.size === 0 && collect();

  // A failed test may skip its clean-up, and leave a server or a timer that keeps the process alive.
  let [hasFailed, idleTimer] = [false, undefined];
  function exitIfIdle() {
    clearTimeout(idleTimer);
    if (hasFailed) idleTimer = setTimeout(() => running.size === 0 && exit(1), IDLE_MILLISECONDS).unref();
  }

  const tests = {
    root: settings.root,
    hasVariants: variants !== undefined,
    // The runner that has started this process as its worker.
    leader: leader?.runner,
    // For the main process of a runner whose workers cannot be started alone.
    leads(runner) {
      process.env.REPAIRKIT_LAUNCH = stringify({ runner, ...own });
    },
    wantsFile: (file) => !settings.skipped_files.includes(relative(file)),
    wants(file, name) {
      const isWithin = (test) => test.name === name || test.name.startsWith(`${name} > `);
      return settings.only.length === 0 || settings.only.some((test) => isWithin(test) && test.file === relative(file));
    },
    // A test that only holds others would repeat their probes, but it may be the one that is being mended.
    isChosen(key) {
      const id = running.get(key)?.id;
      return settings.only.some((test) => test.name === id?.name && test.file === id.file);
    },
    // Whether a test is to run again for as long as `end` says so.
    repeats: (file, name) => variants?.repeats({ file: relative(file), name }),
    // What a concurrent test does from here on, also after an `await`, is its own.
    start(key, by, file, name, isConcurrent = false) {
      if (runner === undefined) {
        runner = by;
        announce(runner, leader?.runner === by ? leader : own);
      }
      collect();
      const test = { id: { file: relative(file), name }, probes: new Set(), started: now() };
      running.set(key, test);
      if (isConcurrent) coverage?.follow(test.probes);
      process.env.REPAIRKIT_TEST = stringify(test.id);
      setDeadline(now() + (variants?.start(test.id) ?? settings.test_limit));
    },
    end(key, errors, hung = false) {
      const test = running.get(key);
      if (test === undefined) return false;
      collect();
      tests.forget(key);
      const failure = errors.length > 0 ? errors.map(describe).join("\n") : null;
      if (variants) return !hung && variants.end(test.id, failure);
      const verdict = { failure, compared: compared(errors[0]), hung, milliseconds: now() - test.started };
      record("test", { ...test.id, ...verdict, probes: coverage?.inOrder(test.probes) ?? [], values: coverage?.takeValues() });
      if (failure !== null && settings.stops_at_failure) quit();
      hasFailed = hasFailed || failure !== null;
      exitIfIdle();
      return false;
    },
    // For a test that was skipped, or that only holds others.
    forget(key) {
      coverage?.release(running.get(key)?.probes);
      running.delete(key);
      if (running.size > 0) return;
      delete process.env.REPAIRKIT_TEST;
      setDeadline(Infinity);
    },
  };
  require("./runners/index.cjs")(tests);

  function finish(failed, hung, error) {
    for (const key of [...running.keys()]) tests.end(key, [error], hung);
    collect();
    if (runner === undefined) announce("program", { ...own, env: {} });
    record("exit", { file: relative(process.argv[1] ?? "."), failed, hung, values: coverage?.takeValues() });
  }
  let uncaught = new Error("the process ended during the test");
  process.on("uncaughtExceptionMonitor", (error) => (uncaught = error));
  process.on("exit", (status) => finish((process.exitCode ?? status) !== 0, false, uncaught));
  hang = () => {
    finish(true, true, new Error("the test did not end"));
    quit();
  };

  const isIdle = process.execArgv.includes("--test") || (!isMainThread && !leader);
  if (settings.watches && !isIdle) {
    if (isMainThread) globalThis[Symbol.for("repairkit.hang")] = hang;
    const options = { workerData: { deadline, isMainThread }, execArgv: [], env: {} };
    new Worker(path.join(__dirname, "watchdog.cjs"), options).on("message", hang).unref();
  }
}
