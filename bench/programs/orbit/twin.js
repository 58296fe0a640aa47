// Floats in small records: five bodies under gravity.

/** @typedef {{x: number, y: number, z: number, vx: number, vy: number, vz: number, mass: number}} Planet */

/** @param {Planet[]} planets @param {number} seconds */
function advance(planets, seconds) {
  for (const planet of planets) {
    let ax = 0, ay = 0, az = 0;
    for (const other of planets) {
      if (other === planet) continue;
      const dx = other.x - planet.x, dy = other.y - planet.y, dz = other.z - planet.z;
      const squared = dx * dx + dy * dy + dz * dz;
      const pull = other.mass / (squared * Math.sqrt(squared));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    planet.vx += ax * seconds;
    planet.vy += ay * seconds;
    planet.vz += az * seconds;
  }
  for (const planet of planets) {
    planet.x += planet.vx * seconds;
    planet.y += planet.vy * seconds;
    planet.z += planet.vz * seconds;
  }
}

/** @param {Planet[]} planets */
function printKineticEnergy(planets) {
  let energy = 0;
  for (const { vx, vy, vz, mass } of planets) energy += 0.5 * mass * (vx * vx + vy * vy + vz * vz);
  console.log(energy.toFixed(9));
}

const planets = [{ x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, mass: 1 }];
for (let n = 1; n < 5; n++) planets.push({ x: n * n, y: 0, z: n / 10, vx: 0, vy: 1 / n, vz: 0, mass: n / 10000 });
printKineticEnergy(planets);
for (let left = Number(process.argv[2]); left > 0; left--) advance(planets, 0.01);
printKineticEnergy(planets);
