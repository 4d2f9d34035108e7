// Ways into code that offers none.
"use strict";

const childProcess = require("child_process");
const path = require("path");
const { fileURLToPath } = require("url");
const vm = require("vm");

const { defineProperty } = Object;

// Replaces a method by one that is given the original call, the receiver and the arguments.
// The call may be given other arguments.
function wrap(object, name, around) {
  object[name] = new Proxy(object[name] ?? (() => {}), {
    apply: (original, receiver, given) => around((others = given) => Reflect.apply(original, receiver, others), receiver, given),
  });
}

// Tells of each object that gets a property of this name, which is how a private class is found.
function onAssignment(name, listener) {
  defineProperty(Object.prototype, name, {
    configurable: true,
    set(value) {
      defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
      listener(this, value);
    },
  });
}

// Calls `setUp` once for each class whose instances are passed.
function oncePerClass(setUp) {
  const seen = new WeakSet();
  return (instance) => {
    const prototype = Object.getPrototypeOf(instance);
    if (prototype === null || seen.has(prototype)) return;
    seen.add(prototype);
    setUp(prototype);
  };
}

// A constant for this context and all later ones. Unlike a property of the global object, it is
// fast in Jest's sandbox, and no check for leaks sees it.
function defineEverywhere(name, value) {
  const script = new vm.Script(`let ${name}; (value) => { ${name} = value; }`);
  script.runInThisContext()(value);
  wrap(vm, "createContext", (create, _, [given]) => {
    const isOld = typeof given === "object" && given !== null && vm.isContext(given);
    const context = create();
    if (!isOld) script.runInContext(context)(value);
    return context;
  });
}

// Gives these variables to every child process, even one that is started with an environment of its own.
function passOn(names) {
  const missing = (has) => names.filter((name) => process.env[name] !== undefined && !has(name));
  wrap(childProcess.ChildProcess.prototype, "spawn", (spawn, _, [{ envPairs = [] }]) => {
    const has = (name) => envPairs.some((pair) => pair.startsWith(`${name}=`));
    envPairs.push(...missing(has).map((name) => `${name}=${process.env[name]}`));
    return spawn();
  });
  const withVariables = (options) => {
    const added = missing((name) => name in options.env).map((name) => [name, process.env[name]]);
    return { ...options, env: { ...options.env, ...Object.fromEntries(added) } };
  };
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    wrap(childProcess, name, (run, _, given) => run(given.map((each) => (each?.env ? withVariables(each) : each))));
  }
}

// The file of the project whose top level, or whose callback, has led to the current call.
function callerFile(root) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 40 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  let found;
  for (const name of sites.map((site) => site.getFileName() ?? "")) {
    const file = name.startsWith("file:") ? fileURLToPath(name) : name;
    if (file.startsWith(root + path.sep) && !file.slice(root.length).includes("/node_modules/")) found = file;
    else if (found !== undefined && /^(node:|internal\/)/.test(file)) break;
  }
  return found ?? process.argv[1] ?? ".";
}

// The titles from the outermost suite to a test.
function titles(test, parent, title) {
  const all = [];
  for (let inner = test; inner?.[parent]; inner = inner[parent]) all.unshift(inner[title]);
  return all.join(" > ");
}

module.exports = { wrap, onAssignment, oncePerClass, defineEverywhere, passOn, callerFile, titles };
