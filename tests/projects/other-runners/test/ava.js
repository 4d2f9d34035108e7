const test = require("ava").default ?? require("ava");
const { range, sum } = require("../src/range");

// The tests run at once, and each goes on after the others have started.
test.beforeEach(() => new Promise(setImmediate));
test("may be none", (t) => t.deepEqual(range(2, 1), []));
test("leave out the last", (t) => t.deepEqual(range(1, 3), [1, 2]));
test("adds up", (t) => t.is(sum([1, 2]), 3));
