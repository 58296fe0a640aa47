// A table updated in place: the shortest way between every two towns (Floyd and Warshall).

/** @param {number} town @param {number} towns */
function roadsOf(town, towns) {
  let seed = town + 1;
  return Float64Array.from({ length: towns }, (_, goal) => {
    seed = (seed * 16807) % 2147483647;
    return goal === town ? 0 : (seed % 1000) + 1;
  });
}

/** @param {Float64Array[]} distances */
function shorten(distances) {
  for (const [via, onward] of distances.entries()) {
    for (const row of distances) {
      const firstLeg = row[via];
      for (let goal = 0; goal < row.length; goal++) {
        const detour = firstLeg + onward[goal];
        if (detour < row[goal]) row[goal] = detour;
      }
    }
  }
}

const towns = Number(process.argv[2]);
const distances = Array.from({ length: towns }, (_, town) => roadsOf(town, towns));
shorten(distances);
let total = 0, longest = 0;
for (const row of distances) {
  for (const distance of row) {
    total += distance;
    longest = Math.max(longest, distance);
  }
}
console.log(`total ${total}, longest ${longest}`);
