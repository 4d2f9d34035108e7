const assert = require("node:assert");
const { range, sum } = require("../src/range");

describe("numbers", () => {
  it("may be none", () => assert.deepStrictEqual(range(2, 1), []));
  it("leave out the last", () => assert.deepStrictEqual(range(1, 3), [1, 2]));
});

it("adds up", () => assert.strictEqual(sum([1, 2]), 3));
