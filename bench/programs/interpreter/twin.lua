-- Calls through an interface: a tree of formulas is evaluated for many inputs.

---@alias Formula {evaluate: fun(self: table, inputs: integer[]): integer}

---@param evaluate fun(self: table, inputs: integer[]): integer
---@return table metatable
local function class(evaluate)
  return { __index = { evaluate = evaluate } }
end

local Literal = class(function(self) return self.number end)
local Input = class(function(self, inputs) return inputs[self.position] end)
local Addition = class(function(self, inputs) return self.left:evaluate(inputs) + self.right:evaluate(inputs) end)
local Multiplication = class(function(self, inputs)
  return self.left:evaluate(inputs) * self.right:evaluate(inputs) % 1009
end)
local Choice = class(function(self, inputs)
  if self.condition:evaluate(inputs) % 2 == 0 then return self.when_even:evaluate(inputs) end
  return self.when_odd:evaluate(inputs)
end)

---@param depth integer
---@param start integer
---@return Formula
local function build(depth, start)
  local seed = start * 16807 % 2147483647
  if depth == 0 and seed % 2 == 0 then return setmetatable({ number = seed % 100 }, Literal) end
  if depth == 0 then return setmetatable({ position = seed % 3 + 1 }, Input) end
  local left, right = build(depth - 1, seed + 1), build(depth - 1, seed + 2)
  if seed % 5 < 2 then return setmetatable({ left = left, right = right }, Addition) end
  if seed % 5 < 4 then return setmetatable({ left = left, right = right }, Multiplication) end
  return setmetatable({ condition = build(depth - 1, seed + 3), when_even = left, when_odd = right }, Choice)
end

local formula, total = build(9, 1), 0
for round = 0, tonumber(arg[1]) - 1 do
  total = total + formula:evaluate({ round, round % 7, round % 31 })
end
print(string.format("total %d", total))
