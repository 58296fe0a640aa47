// Sorting: a merge sort that builds a new list at each level.

/** @param {number[]} left @param {number[]} right @returns {number[]} */
function merge(left, right) {
  const merged = new Array(left.length + right.length);
  for (let position = 0, leftAt = 0, rightAt = 0; position < merged.length; position++) {
    const takesLeft = rightAt === right.length || (leftAt < left.length && left[leftAt] <= right[rightAt]);
    merged[position] = takesLeft ? left[leftAt++] : right[rightAt++];
  }
  return merged;
}

/** @param {number[]} numbers @returns {number[]} */
function sort(numbers) {
  if (numbers.length < 2) return numbers;
  const half = numbers.length >> 1;
  return merge(sort(numbers.slice(0, half)), sort(numbers.slice(half)));
}

const numbers = [];
for (let left = Number(process.argv[2]), seed = 1; left > 0; left--) {
  seed = (seed * 16807) % 2147483647;
  numbers.push(seed % 1000000);
}
const ordered = sort(numbers);
const sum = ordered.reduce((total, number) => (total * 31 + number) % 1000000007, 0);
console.log(`from ${ordered[0]} to ${ordered.at(-1)}, checksum ${sum}`);
