// Calls through an interface: a tree of formulas is evaluated for many inputs.

/** @typedef {(inputs: number[]) => number} Formula */

/** @type {(number: number) => Formula} */
const literal = (number) => () => number;
/** @type {(position: number) => Formula} */
const input = (position) => (inputs) => inputs[position];
/** @type {(left: Formula, right: Formula) => Formula} */
const addition = (left, right) => (inputs) => left(inputs) + right(inputs);
/** @type {(left: Formula, right: Formula) => Formula} */
const multiplication = (left, right) => (inputs) => (left(inputs) * right(inputs)) % 1009;
/** @type {(condition: Formula, whenEven: Formula, whenOdd: Formula) => Formula} */
const choice = (condition, whenEven, whenOdd) => (inputs) =>
  condition(inputs) % 2 === 0 ? whenEven(inputs) : whenOdd(inputs);

/** @param {number} depth @param {number} start @returns {Formula} */
function build(depth, start) {
  const seed = ((start * 16807) % 2147483647) | 0;
  if (depth === 0) return seed % 2 === 0 ? literal(seed % 100) : input(seed % 3);
  const left = build(depth - 1, seed + 1), right = build(depth - 1, seed + 2);
  if (seed % 5 < 2) return addition(left, right);
  if (seed % 5 < 4) return multiplication(left, right);
  return choice(build(depth - 1, seed + 3), left, right);
}

const formula = build(9, 1), rounds = Number(process.argv[2]);
let total = 0;
for (let round = 0; round < rounds; round++) total += formula([round, round % 7, round % 31]);
console.log(`total ${total}`);
