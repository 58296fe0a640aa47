// Errors as values: orders that fail up to three calls deep, and leave the account as it was.

/** @typedef {{balance: number, bookings: number}} Account */
/** @typedef {"Overdrawn" | "OverLimit"} Failure */

/** @param {number} amount @returns {number | Failure} */
function checked(amount) {
  return amount > 900 ? "OverLimit" : amount;
}

/** @param {Account} account @param {number} amount @returns {Account | Failure} */
function deposited({ balance, bookings }, amount) {
  const allowed = checked(amount);
  return typeof allowed === "string" ? allowed : { balance: balance + allowed, bookings: bookings + 1 };
}

/** @param {Account} account @param {number} amount @returns {Account | Failure} */
function withdrawn({ balance, bookings }, amount) {
  const allowed = checked(amount);
  if (typeof allowed === "string") return allowed;
  return allowed > balance ? "Overdrawn" : { balance: balance - allowed, bookings: bookings + 1 };
}

/** @param {Account} account @param {number} order @returns {Account | Failure} */
function booked(account, order) {
  const amount = order % 1000;
  if (order % 3 === 0) return deposited(account, amount);
  const paid = withdrawn(account, amount);
  return typeof paid === "string" ? paid : withdrawn(paid, 1);
}

let account = { balance: 1000, bookings: 0 }, overdrawn = 0, overLimit = 0;
for (let left = Number(process.argv[2]), seed = 1; left > 0; left--) {
  seed = (seed * 16807) % 2147483647;
  const changed = booked(account, seed);
  if (typeof changed !== "string") account = changed;
  else if (changed === "Overdrawn") overdrawn++;
  else overLimit++;
}
console.log(`balance ${account.balance} after ${account.bookings} bookings`);
console.log(`${overdrawn} overdrawn, ${overLimit} over the limit`);
