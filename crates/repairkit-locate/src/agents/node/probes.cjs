// The function that the probes in the project's source call.
"use strict";

const { AsyncLocalStorage } = require("async_hooks");
const { inspect } = require("util");
const { defineEverywhere } = require("./hooks.cjs");

const { now } = Date;
const { queueMicrotask = (task) => void Promise.resolve().then(task) } = globalThis;
const MOST_LOOKS = 2000;
const BRIEF = { depth: 1, breakLength: Infinity, compact: true, customInspect: false, maxArrayLength: 20 };
const HITS_BETWEEN_LOOKS = 1 << 18;

// `hang` is called from within code that has long come to no new probe, or that has passed the deadline.
// `onFresh` is called soon after a probe has been hit for the first time since `take`.
module.exports = function probes({ probes: count, patience }, deadline, hang, onFresh) {
  // The time of each probe's last hit, on a clock that counts hits.
  const stamps = new Float64Array(count);
  const [owners, followed] = [new AsyncLocalStorage(), new Set()];
  const [seen, reported] = [new Map(), new Set()];
  let looks = 0;
  let [fresh, clock, taken, nextLook, lastLook, staleSince] = [[], 0, 0, HITS_BETWEEN_LOOKS, 0, 0];

  defineEverywhere("__covProbe", function (probe) {
    if (arguments.length > 1 && looks++ < MOST_LOOKS) see(...arguments);
    const owner = followed.size > 0 ? owners.getStore() : undefined;
    if (owner !== undefined && followed.has(owner)) {
      if (owner.size < owner.add(probe).size) staleSince = 0;
      stamps[probe] = -++clock;
    } else {
      if (stamps[probe] <= taken) {
        if (fresh.push(probe) === 1) queueMicrotask(onFresh);
        staleSince = 0;
      }
      stamps[probe] = ++clock;
    }
    if (clock === nextLook) look();
  });

  // A watched line passes the name and the value of each variable, in turn.
  function see(probe, ...variables) {
    const names = variables.filter((_, index) => index % 2 === 0);
    seen.set(probe, names.map((name, index) => `${name} = ${inspect(variables[2 * index + 1], BRIEF)}`));
  }

  function look() {
    const time = now();
    if (staleSince === 0 || time - lastLook > 1000) staleSince = time;
    [nextLook, lastLook] = [clock + HITS_BETWEEN_LOOKS, time];
    if (time - staleSince > patience || time >= Atomics.load(deadline, 0)) hang();
  }

  return {
    // The probes hit since the last call, but for those that went to a set that is followed.
    take() {
      const probes = fresh;
      [fresh, taken] = [[], clock];
      return probes;
    },
    // Those of `take` that this has never given before.
    takeNew() {
      return this.take().filter((probe) => !reported.has(probe) && reported.add(probe));
    },
    // Pairs of a watched probe and the last values that it has seen, since the last call.
    takeValues() {
      const pairs = [...seen];
      seen.clear();
      looks = 0;
      return pairs;
    },
    // Has the current asynchronous context put its probes into a set.
    follow(probes) {
      followed.add(probes);
      owners.enterWith(probes);
    },
    release: (probes) => followed.delete(probes),
    // The latest hit first.
    inOrder: (probes) => [...probes].sort((a, b) => Math.abs(stamps[b]) - Math.abs(stamps[a])),
  };
};
