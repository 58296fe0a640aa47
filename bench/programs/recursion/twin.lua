-- Recursion: two branching ones and a tail call.

---@param number integer
---@return integer
local function fibonacci(number)
  if number < 2 then return number end
  return fibonacci(number - 1) + fibonacci(number - 2)
end

---@param amount integer
---@param largest_coin integer
---@return integer
local function ways_to_pay(amount, largest_coin)
  if amount == 0 then return 1 end
  if amount < 0 or largest_coin == 0 then return 0 end
  return ways_to_pay(amount - largest_coin, largest_coin) + ways_to_pay(amount, largest_coin - 1)
end

---@param first integer
---@param second integer
---@return integer
local function common_divisor(first, second)
  if second == 0 then return first end
  return common_divisor(second, first % second)
end

local number, coprime = tonumber(arg[1]), 0
for first = 1, number * 20 do
  for second = 1, number * 20 do
    if common_divisor(first, second) == 1 then coprime = coprime + 1 end
  end
end
print(string.format("Fibonacci number %d", fibonacci(number)))
print(string.format("%d ways to pay", ways_to_pay(number + 20, number)))
print(string.format("%d coprime pairs", coprime))
