import assert from "node:assert";
import { describe, it } from "node:test";
import { range, sum } from "../src/range";

describe("numbers", () => {
  it("may be none", () => assert.deepStrictEqual(range({ start: 2, end: 1 }), []));
  it("leave out the last", () => assert.deepStrictEqual(range({ start: 1, end: 3 }), [1, 2]));
});

it("adds up", () => assert.strictEqual(sum([1, 2]), 3));
