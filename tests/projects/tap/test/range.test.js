const { test } = require("tap");
const { range, sum } = require("../src/range");

test("numbers", async (t) => {
  t.test("may be none", async (t) => t.strictSame(range(2, 1), []));
  t.test("leave out the last", async (t) => t.strictSame(range(1, 3), [1, 2]));
});

test("adds up", async (t) => t.equal(sum([1, 2]), 3));
