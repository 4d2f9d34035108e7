const { range, sum } = require("../src/range");

describe("numbers", () => {
  it("may be none", () => expect(range(2, 1)).toEqual([]));
  it("leave out the last", () => expect(range(1, 3)).toEqual([1, 2]));
});

it("adds up", () => expect(sum([1, 2])).toBe(3));
