-- A table updated in place: the shortest way between every two towns (Floyd and Warshall).

---@param towns integer
---@return integer[][]
local function make_roads(towns)
  local roads = {}
  for town = 1, towns do
    local row, seed = {}, town
    for goal = 1, towns do
      seed = seed * 16807 % 2147483647
      row[goal] = goal == town and 0 or seed % 1000 + 1
    end
    roads[town] = row
  end
  return roads
end

---@param distances integer[][]
local function shorten(distances)
  local towns = #distances
  for via = 1, towns do
    local onward = distances[via]
    for start = 1, towns do
      local row = distances[start]
      local first_leg = row[via]
      for goal = 1, towns do
        local detour = first_leg + onward[goal]
        if detour < row[goal] then row[goal] = detour end
      end
    end
  end
end

local distances, total, longest = make_roads(tonumber(arg[1])), 0, 0
shorten(distances)
for _, row in ipairs(distances) do
  for _, distance in ipairs(row) do
    total, longest = total + distance, math.max(longest, distance)
  end
end
print(string.format("total %d, longest %d", total, longest))
