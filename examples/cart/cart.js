const FREE_SHIPPING_FROM = 50;
const SHIPPING = 5;

function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.count;
  }
  return sum;
}

function total(items) {
  const goods = subtotal(items);
  if (items.length === 0) {
    return 0;
  }
  return goods > FREE_SHIPPING_FROM ? goods : goods + SHIPPING;
}

module.exports = { subtotal, total };
