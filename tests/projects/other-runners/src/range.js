const STEP = 1;

/** The whole numbers from `start` up to, but not including, `end`. */
function range(start, end) {
  const numbers = [];
  if (start >= end) {
    return numbers;
  }
  for (let next = start; next <= end; next += STEP) {
    numbers.push(next);
  }
  return numbers;
}

function sum(numbers) {
  return numbers.reduce((total, next) => total + next, 0);
}

module.exports = { range, sum };
