const assert = require("node:assert");
const { test } = require("node:test");
const { subtotal, total } = require("./cart");

const books = (count) => [{ price: 10, count }];

test("prices are added up", () => assert.strictEqual(subtotal([...books(1), ...books(2)]), 30));
test("an empty cart costs nothing", () => assert.strictEqual(total([]), 0));
test("an order below 50 pays for shipping", () => assert.strictEqual(total([{ price: 49.5, count: 1 }]), 54.5));
test("an order of 50 ships free", () => assert.strictEqual(total(books(5)), 50));
