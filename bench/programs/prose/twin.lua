-- Texts: paragraphs are made up, split, searched and wrapped.
local floor = math.floor
local SYLLABLES = { "ka", "lo", "mim", "a", "ten", "net", "ol", "u" }

---@param seed integer
---@return string
local function make_word(seed)
  local word, rest = "", seed
  for _ = 0, seed % 3 do
    word = word .. SYLLABLES[rest % 8 + 1]
    rest = floor(rest / 8)
  end
  return word
end

---@param seed integer
---@return string
local function paragraph(seed)
  local words = {}
  for position = 1, 100 do
    seed = seed * 16807 % 2147483647
    words[position] = make_word(seed)
  end
  return table.concat(words, " ")
end

---@param words string[]
---@param width integer
---@return string[]
local function wrap(words, width)
  local lines, line = {}, ""
  for _, word in ipairs(words) do
    local capitalized = word:sub(1, 1):upper() .. word:sub(2)
    if line == "" then
      line = capitalized
    elseif #line + #word < width then
      line = line .. " " .. capitalized
    else
      lines[#lines + 1] = line
      line = capitalized
    end
  end
  lines[#lines + 1] = line
  return lines
end

local palindromes, vowels, letters, last_line = 0, 0, 0, ""
for start = 1, tonumber(arg[1]) do
  local words = {}
  for word in paragraph(start):gsub("tenten", "twenty"):gmatch("[^ ]+") do
    words[#words + 1] = word
    if word:reverse() == word then palindromes = palindromes + 1 end
  end
  for _, line in ipairs(wrap(words, 60)) do
    vowels = vowels + select(2, line:gsub("[aeiou]", ""))
    letters = letters + #line
    last_line = line
  end
end
print(string.format("%d palindromes, %d small vowels, %d characters", palindromes, vowels, letters))
print(last_line:upper())
