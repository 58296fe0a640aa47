-- Dictionaries: counting by text keys, then inserting and removing number keys.

---@param count integer
---@return table<string, integer>
local function count_visits(count)
  local visits, seed = {}, 1
  for _ = 1, count do
    seed = seed * 16807 % 2147483647
    local page = "page" .. seed % 50000
    visits[page] = (visits[page] or 0) + 1
  end
  return visits
end

---@param count integer
---@return integer
local function departures(count)
  local present, seed, left = {}, 7, 0
  for moment = 1, count do
    seed = seed * 16807 % 2147483647
    local visitor = seed % 20011 * 100003
    if present[visitor] then
      left = left + 1
      present[visitor] = nil
    else
      present[visitor] = moment
    end
  end
  return left
end

local size = tonumber(arg[1])
local pages, best, most = 0, "", 0
for page, count in pairs(count_visits(size)) do
  pages = pages + 1
  if count > most or count == most and page < best then best, most = page, count end
end
print(string.format("%d pages, %s has %d visits", pages, best, most))
print(string.format("%d visitors came and left", departures(size)))
