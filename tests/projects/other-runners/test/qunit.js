const { range, sum } = require("../src/range");

QUnit.module("numbers", () => {
  QUnit.test("may be none", (assert) => assert.deepEqual(range(2, 1), []));
  QUnit.test("leave out the last", (assert) => assert.deepEqual(range(1, 3), [1, 2]));
});

QUnit.test("adds up", (assert) => assert.strictEqual(sum([1, 2]), 3));
