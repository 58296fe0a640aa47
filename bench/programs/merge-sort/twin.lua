-- Sorting: a merge sort that builds a new list at each level.

---@param left integer[]
---@param right integer[]
---@return integer[]
local function merge(left, right)
  local merged, left_at, right_at, left_length, right_length = {}, 1, 1, #left, #right
  for position = 1, left_length + right_length do
    if right_at > right_length or left_at <= left_length and left[left_at] <= right[right_at] then
      merged[position] = left[left_at]
      left_at = left_at + 1
    else
      merged[position] = right[right_at]
      right_at = right_at + 1
    end
  end
  return merged
end

---@param numbers integer[]
---@param first integer
---@param last integer
---@return integer[]
local function sort(numbers, first, last)
  if first == last then return { numbers[first] } end
  local middle = math.floor((first + last - 1) / 2)
  return merge(sort(numbers, first, middle), sort(numbers, middle + 1, last))
end

local numbers, seed = {}, 1
for position = 1, tonumber(arg[1]) do
  seed = seed * 16807 % 2147483647
  numbers[position] = seed % 1000000
end
local ordered, sum = sort(numbers, 1, #numbers), 0
for _, number in ipairs(ordered) do
  sum = (sum * 31 + number) % 1000000007
end
print(string.format("from %d to %d, checksum %d", ordered[1], ordered[#ordered], sum))
