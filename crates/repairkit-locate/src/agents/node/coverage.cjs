// V8's block coverage, as lines of the project's source files.
"use strict";

const { existsSync, readFileSync } = require("fs");
const { Session } = require("inspector");
const { SourceMap } = require("module");
const path = require("path");
const { fileURLToPath } = require("url");

module.exports = function coverage(root, record) {
  const session = new Session();
  try {
    session.connect();
  } catch {
    // The parent process of `node --test` has no inspector, and runs no test.
    return undefined;
  }
  // A session answers its own thread at once.
  function post(method, parameters) {
    let answer;
    session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  }
  const isOwn = (file) => file.startsWith(root + path.sep) && !file.slice(root.length).includes("/node_modules/");
  const scripts = new Map();
  const listeners = [];
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url, sourceMapURL } }) => {
    const file = toPath(url);
    if (!isOwn(file)) return;
    scripts.set(scriptId, { file, sourceMapURL });
    listeners.forEach((listener) => listener());
  });
  post("Debugger.enable");
  post("Debugger.setSkipAllPauses", { skip: true });
  post("Profiler.enable");
  post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

  // Each word of a script with its offset, and the source file and line that it came from.
  function wordsOf(scriptId, { file, sourceMapURL }) {
    const text = post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    const origin = originIn(file, sourceMapURL, root);
    const [words, known] = [[], new Map()];
    let start = 0;
    text.split("\n").forEach((code, line) => {
      for (const { index } of code.startsWith("//") ? [] : code.matchAll(/[\p{L}\p{N}_$]+/gu)) {
        const from = origin(line, index);
        if (from === undefined) continue;
        if (!known.has(from.file)) {
          const name = isOwn(from.file) ? path.relative(root, from.file) : undefined;
          known.set(from.file, name);
          if (name !== undefined && from.file !== file) record("built", { file: name, into: path.relative(root, file) });
        }
        if (known.get(from.file)) words.push({ offset: start + index, file: known.get(from.file), line: from.line + 1 });
      }
      start += code.length + 1;
    });
    return words;
  }

  return {
    onScript: (listener) => listeners.push(listener),
    // What has run since the last call, as pairs of a file and its lines.
    take() {
      const files = new Map();
      for (const { scriptId, functions } of post("Profiler.takePreciseCoverage")?.result ?? []) {
        const script = scripts.get(scriptId);
        if (script === undefined) continue;
        const words = (script.words ??= wordsOf(scriptId, script));
        for (const [start, end] of executed(functions.flatMap((it) => it.ranges))) {
          for (let index = firstFrom(words, start); words[index]?.offset < end; index++) {
            const { file, line } = words[index];
            if (!files.has(file)) files.set(file, new Set());
            files.get(file).add(line);
          }
        }
      }
      return [...files].map(([file, lines]) => [file, [...lines]]);
    },
  };
};

// The stretches that ran. V8's ranges nest, and an inner one's count overrides an outer one's.
function executed(ranges) {
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const [stretches, open] = [[], []];
  let position = 0;
  function advance(to) {
    // The count of an endless loop overflows, and may then be negative.
    if (to > position && open[open.length - 1]?.count) stretches.push([position, to]);
    position = Math.max(position, to);
  }
  for (const range of [...ranges, { startOffset: Infinity }]) {
    while (open.length > 0 && open[open.length - 1].endOffset <= range.startOffset) {
      advance(open[open.length - 1].endOffset);
      open.pop();
    }
    advance(range.startOffset);
    open.push(range);
  }
  return stretches;
}

function firstFrom(words, offset) {
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (words[middle].offset < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Leads from a line and column of a script to its source, through its source map if it has one.
function originIn(file, sourceMapURL, root) {
  const isInline = sourceMapURL?.startsWith("data:");
  const mapFile = isInline ? file : path.resolve(path.dirname(file), toPath(sourceMapURL ?? ""));
  let payload, map;
  try {
    const text = isInline ? Buffer.from(sourceMapURL.slice(sourceMapURL.indexOf(",") + 1), "base64") : readFileSync(mapFile);
    payload = JSON.parse(text.toString());
    map = new SourceMap(payload);
  } catch {
    return (line) => ({ file, line });
  }
  const files = new Map();
  function resolve(source) {
    const name = toPath(source.replace(/^webpack:\/\/[^/]*\//, ""));
    const places = [path.resolve(path.dirname(mapFile), payload.sourceRoot ?? "", name), path.resolve(root, name)];
    return places.find((it) => existsSync(it)) ?? "";
  }
  return (line, column) => {
    const { generatedLine, originalSource, originalLine } = map.findEntry(line, column);
    if (generatedLine !== line || typeof originalSource !== "string") return undefined;
    if (!files.has(originalSource)) files.set(originalSource, resolve(originalSource));
    return { file: files.get(originalSource), line: originalLine };
  };
}

function toPath(url) {
  return url.startsWith("file:///") ? fileURLToPath(url) : url;
}
