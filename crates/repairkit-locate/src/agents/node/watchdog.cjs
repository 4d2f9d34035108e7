// Stops a test that does not end. The inspector interrupts the main thread even while it is busy.
// A worker thread can only be asked, so its process is killed if it does not answer.
"use strict";

const { Session } = require("inspector");
const { parentPort, workerData } = require("worker_threads");

const timer = setInterval(() => {
  if (Date.now() < Atomics.load(workerData.deadline, 0)) return;
  clearInterval(timer);
  setTimeout(() => process.kill(0, "SIGTERM") && process.kill(process.pid, "SIGKILL"), 500);
  if (!workerData.isMainThread) return parentPort.postMessage("hang");
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression: 'globalThis[Symbol.for("repairkit.hang")]()' });
}, 100);
