// Repeats a test for each variant of a mutant schema that it reaches. The schema is the project's
// code with many candidate patches in it, and asks `__repairkit` which one is switched on.
"use strict";

const { now } = Date;
// A variant that reaches its slot this many times as often as the code as written is in a loop.
const LOOPING = 100;
const SLOWDOWN = 5;
const SPARE_MILLISECONDS = 400;

// `slots` has the slot of each variant, likeliest first, or null for one that is left out.
module.exports = function variants({ slots, only }, record, quit) {
  const [rejected, everReached, courses] = [new Set(), new Set(), new Map()];
  let reached = new Map();
  let mostVisits = Infinity;

  function isOn(slot) {
    const visits = (reached.get(slot) ?? 0) + 1;
    reached.set(slot, visits);
    everReached.add(slot);
    if (slots[isOn.variant] !== slot) return false;
    if (visits > mostVisits) throw new Error("the variant loops");
    return true;
  }

  // It yields each run that it wants, and is told that run's failure, or null.
  function* course(expected) {
    const first = yield {};
    if (gist(first) !== gist(expected)) return;
    // The second run shows what is reached once caches are warm.
    const started = now();
    const second = yield {};
    if (gist(second) !== gist(expected)) return;
    const essence = message(first) === message(second) ? message : gist;
    const isAsExpected = (failure) => essence(failure) === essence(first);
    const [visits, limit] = [new Map(reached), SPARE_MILLISECONDS + SLOWDOWN * (now() - started)];
    record("repeating");
    if (expected !== null && visits.size > 0) {
      record("unreached", { variants: [...slots.keys()].filter((it) => slots[it] !== null && !everReached.has(slots[it])) });
    }
    for (const [variant, slot] of slots.entries()) {
      if (!visits.has(slot) || rejected.has(variant)) continue;
      record("attempt", { variant });
      const failure = yield { variant, limit, visits: LOOPING * (visits.get(slot) + LOOPING) };
      record("verdict", { passed: failure === null });
      if (failure !== null) rejected.add(variant);
      // State that a variant leaves behind would fail the ones after it.
      if (!isAsExpected(failure) && !isAsExpected(yield { limit })) quit();
    }
    record("repeated");
  }

  const find = ({ file, name }) => only.find((it) => it.file === file && it.name === name);
  return {
    isOn,
    repeats: (id) => find(id) !== undefined,
    // Switches on what the test is to run next, and gives the time that it may take.
    start(id) {
      const test = find(id);
      if (test === undefined) return Infinity;
      if (!courses.has(test)) {
        const steps = course(test.failure);
        courses.set(test, { steps, next: steps.next().value });
      }
      const { variant, limit = Infinity, visits = Infinity } = courses.get(test).next ?? {};
      [isOn.variant, mostVisits, reached] = [variant, visits, new Map()];
      return limit;
    },
    // Whether the test is to run again.
    end(id, failure) {
      isOn.variant = undefined;
      const state = courses.get(find(id));
      if (state === undefined) return false;
      state.next = state.steps.next(failure).value;
      return state.next !== undefined;
    },
  };
};

const message = (failure) => failure?.split(/\n\s*at /)[0];

// The words of a failure's message, without the paths and numbers that may differ between runs.
function gist(failure) {
  const words = message(failure)?.split(/\s+/).filter((it) => !it.includes("/"));
  return words?.join("").replace(/\x1b\[[\d;]*m|\P{L}/gu, "");
}
