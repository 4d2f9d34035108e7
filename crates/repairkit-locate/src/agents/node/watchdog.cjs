// Stops a test that loops. The inspector interrupts the main thread even while it is busy.
"use strict";

const { Session } = require("inspector");
const { workerData: deadline } = require("worker_threads");

const timer = setInterval(() => {
  if (Date.now() < Atomics.load(deadline, 0)) return;
  clearInterval(timer);
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression: 'globalThis[Symbol.for("repairkit.hang")]()' });
  // The message is lost if this thread ends first.
  setInterval(() => {}, 1000);
}, 100);
