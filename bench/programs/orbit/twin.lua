-- Floats in small records: five bodies under gravity.
local sqrt = math.sqrt

---@alias Planet {x: number, y: number, z: number, vx: number, vy: number, vz: number, mass: number}

---@param planets Planet[]
---@param seconds number
local function advance(planets, seconds)
  for target = 1, #planets do
    local planet = planets[target]
    local x, y, z = planet.x, planet.y, planet.z
    local ax, ay, az = 0.0, 0.0, 0.0
    for source = 1, #planets do
      if source ~= target then
        local other = planets[source]
        local dx, dy, dz = other.x - x, other.y - y, other.z - z
        local squared = dx * dx + dy * dy + dz * dz
        local pull = other.mass / (squared * sqrt(squared))
        ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
      end
    end
    planet.vx, planet.vy, planet.vz = planet.vx + ax * seconds, planet.vy + ay * seconds, planet.vz + az * seconds
  end
  for target = 1, #planets do
    local planet = planets[target]
    planet.x = planet.x + planet.vx * seconds
    planet.y = planet.y + planet.vy * seconds
    planet.z = planet.z + planet.vz * seconds
  end
end

---@param planets Planet[]
local function print_kinetic_energy(planets)
  local energy = 0
  for _, planet in ipairs(planets) do
    energy = energy + 0.5 * planet.mass * (planet.vx * planet.vx + planet.vy * planet.vy + planet.vz * planet.vz)
  end
  print(string.format("%.9f", energy))
end

local planets = { { x = 0.0, y = 0.0, z = 0.0, vx = 0.0, vy = 0.0, vz = 0.0, mass = 1.0 } }
for n = 1, 4 do
  planets[n + 1] = { x = n * n, y = 0.0, z = n / 10, vx = 0.0, vy = 1 / n, vz = 0.0, mass = n / 10000 }
end
print_kinetic_energy(planets)
for _ = 1, tonumber(arg[1]) do
  advance(planets, 0.01)
end
print_kinetic_energy(planets)
