-- Errors as values: orders that fail up to three calls deep, and leave the account as it was.

---@alias Account {balance: integer, bookings: integer}

---@param amount integer
---@return integer?, string?
local function checked(amount)
  if amount > 900 then return nil, "OverLimit" end
  return amount
end

---@param account Account
---@param amount integer
---@return Account?, string?
local function deposited(account, amount)
  local allowed, failure = checked(amount)
  if not allowed then return nil, failure end
  return { balance = account.balance + allowed, bookings = account.bookings + 1 }
end

---@param account Account
---@param amount integer
---@return Account?, string?
local function withdrawn(account, amount)
  local allowed, failure = checked(amount)
  if not allowed then return nil, failure end
  if allowed > account.balance then return nil, "Overdrawn" end
  return { balance = account.balance - allowed, bookings = account.bookings + 1 }
end

---@param account Account
---@param order integer
---@return Account?, string?
local function booked(account, order)
  local amount = order % 1000
  if order % 3 == 0 then return deposited(account, amount) end
  local paid, failure = withdrawn(account, amount)
  if not paid then return nil, failure end
  return withdrawn(paid, 1)
end

local account, seed, overdrawn, over_limit = { balance = 1000, bookings = 0 }, 1, 0, 0
for _ = 1, tonumber(arg[1]) do
  seed = seed * 16807 % 2147483647
  local changed, failure = booked(account, seed)
  if changed then
    account = changed
  elseif failure == "Overdrawn" then
    overdrawn = overdrawn + 1
  else
    over_limit = over_limit + 1
  end
end
print(string.format("balance %d after %d bookings", account.balance, account.bookings))
print(string.format("%d overdrawn, %d over the limit", overdrawn, over_limit))
