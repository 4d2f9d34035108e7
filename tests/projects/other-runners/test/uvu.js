const { suite, test } = require("uvu");
const assert = require("uvu/assert");
const { range, sum } = require("../src/range");

const numbers = suite("numbers");
numbers("may be none", () => assert.equal(range(2, 1), []));
numbers("leave out the last", () => assert.equal(range(1, 3), [1, 2]));
numbers.run();

test("adds up", () => assert.is(sum([1, 2]), 3));
test.run();
