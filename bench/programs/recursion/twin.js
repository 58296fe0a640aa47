// Recursion: two branching ones and a tail call.

/** @param {number} number @returns {number} */
function fibonacci(number) {
  return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

/** @param {number} amount @param {number} largestCoin @returns {number} */
function waysToPay(amount, largestCoin) {
  if (amount === 0) return 1;
  if (amount < 0 || largestCoin === 0) return 0;
  return waysToPay(amount - largestCoin, largestCoin) + waysToPay(amount, largestCoin - 1);
}

/** @param {number} first @param {number} second @returns {number} */
function commonDivisor(first, second) {
  return second === 0 ? first : commonDivisor(second, first % second);
}

/** @param {number} limit */
function coprimePairs(limit) {
  let pairs = 0;
  for (let first = 1; first <= limit; first++) {
    for (let second = 1; second <= limit; second++) if (commonDivisor(first, second) === 1) pairs++;
  }
  return pairs;
}

const number = Number(process.argv[2]);
console.log(`Fibonacci number ${fibonacci(number)}`);
console.log(`${waysToPay(number + 20, number)} ways to pay`);
console.log(`${coprimePairs(number * 20)} coprime pairs`);
