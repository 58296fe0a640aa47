// Dictionaries: counting by text keys, then inserting and removing number keys.

/** @param {number} count */
function countVisits(count) {
  /** @type {Map<string, number>} */
  const visits = new Map();
  for (let moment = 0, seed = 1; moment < count; moment++) {
    seed = (seed * 16807) % 2147483647;
    const page = "page" + (seed % 50000);
    visits.set(page, (visits.get(page) ?? 0) + 1);
  }
  return visits;
}

/** @param {number} count */
function departures(count) {
  /** @type {Map<number, number>} */
  const present = new Map();
  let left = 0;
  for (let moment = 0, seed = 7; moment < count; moment++) {
    seed = (seed * 16807) % 2147483647;
    const visitor = (seed % 20011) * 100003;
    if (present.delete(visitor)) left++;
    else present.set(visitor, moment);
  }
  return left;
}

const size = Number(process.argv[2]);
const visits = countVisits(size);
let best = "", most = 0;
for (const [page, count] of visits) {
  if (count > most || (count === most && page < best)) [best, most] = [page, count];
}
console.log(`${visits.size} pages, ${best} has ${most} visits`);
console.log(`${departures(size)} visitors came and left`);
