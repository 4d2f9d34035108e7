const test = require("tape");
const { range, sum } = require("../src/range");

test("numbers", (t) => {
  t.test("may be none", async (t) => {
    t.deepEqual(range(2, 1), []);
    t.end();
  });
  t.test("leave out the last", (t) => {
    t.plan(1);
    t.deepEqual(range(1, 3), [1, 2]);
  });
});

// tape 4 does not end a test when its promise settles.
test("adds up", async (t) => {
  t.plan(1);
  t.equal(sum([1, 2]), 3);
});
