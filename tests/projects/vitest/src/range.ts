// Types take lines that the compiled file lacks.
interface Bounds {
  start: number;
  end: number;
}

export function range({ start, end }: Bounds): number[] {
  const numbers: number[] = [];
  if (start >= end) {
    return numbers;
  }
  for (let next = start; next <= end; next += 1) {
    numbers.push(next);
  }
  return numbers;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, next) => total + next, 0);
}
