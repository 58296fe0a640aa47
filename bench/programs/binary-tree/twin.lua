-- Trees: many short-lived ones beside one that stays.

---@alias Node {[1]: Node?, [2]: Node?}

---@param depth integer
---@return Node
local function grow(depth)
  if depth == 0 then return {} end
  return { grow(depth - 1), grow(depth - 1) }
end

---@param node Node
---@return integer
local function node_count(node)
  if not node[1] then return 1 end
  return 1 + node_count(node[1]) + node_count(node[2])
end

local deepest = tonumber(arg[1])
local kept = grow(deepest)
for depth = 4, deepest, 4 do
  local trees, nodes = math.floor(2 ^ (deepest - depth + 4)), 0
  for _ = 1, trees do
    nodes = nodes + node_count(grow(depth))
  end
  print(string.format("%d trees of depth %d have %d nodes", trees, depth, nodes))
end
print(string.format("the kept tree has %d nodes", node_count(kept)))
