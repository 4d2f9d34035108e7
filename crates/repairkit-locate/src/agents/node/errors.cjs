// What is recorded of a test's errors.
"use strict";

const { inspect } = require("util");

const WHOLE = { depth: 16, maxArrayLength: null, maxStringLength: null };

function describe(error) {
  if (error?.stack === undefined) return String(error?.message ?? error);
  const stack = String(error.stack);
  const text = stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
  return error.cause?.stack === undefined || error.cause === error ? text : `${text}\n${error.cause.stack}`;
}

// The expected and the actual value, which a message may have cut short.
function compared(error) {
  const { expects, expected = expects, actual, isPrinted } = error?.matcherResult ?? error ?? {};
  if (expected === undefined && actual === undefined) return null;
  return [expected, actual].map((value) => (isPrinted ? String(value) : inspect(value, WHOLE)));
}

// An error for a runner that has none with both values and a stack trace.
function comparison(title, values, stack) {
  const [expected, actual] = compared(values)?.map((text) => text.slice(0, 200)) ?? [];
  const message = actual === undefined ? title : `${title}: expected ${expected}, got ${actual}`;
  const frames = String(stack ?? "").match(/^\s*at .*/gm) ?? [];
  const trace = frames.map((frame) => `\n    ${frame.trim()}`).join("");
  return { expected: values?.expected, actual: values?.actual, message, stack: message + trace };
}

module.exports = { describe, compared, comparison };
