-- Images: the Mandelbrot set is painted, then blurred three times.
local floor, max, min = math.floor, math.max, math.min

---@alias Pixel {red: integer, green: integer, blue: integer}

---@param real number
---@param imaginary number
---@return integer
local function escape_time(real, imaginary)
  local x, y, rounds = 0.0, 0.0, 0
  while rounds < 32 and x * x + y * y <= 4 do
    x, y, rounds = x * x - y * y + real, 2 * x * y + imaginary, rounds + 1
  end
  return rounds
end

---@param side integer
---@return Pixel[]
local function mandelbrot(side)
  local pixels = {}
  for row = 0, side - 1 do
    for column = 0, side - 1 do
      local rounds = escape_time(column * 3 / side - 2, row * 3 / side - 1.5)
      pixels[row * side + column + 1] = { red = rounds * 7, green = rounds * 29 % 256, blue = rounds * 83 % 256 }
    end
  end
  return pixels
end

---@param pixels Pixel[]
---@param side integer
---@return Pixel[]
local function blur(pixels, side)
  local blurred = {}
  for row = 0, side - 1 do
    for column = 1, side do
      local red, green, blue = 0, 0, 0
      for near_row = row - 1, row + 1 do
        local start = min(max(near_row, 0), side - 1) * side
        for near_column = column - 1, column + 1 do
          local pixel = pixels[start + (near_column < 1 and 1 or near_column > side and side or near_column)]
          red, green, blue = red + pixel.red, green + pixel.green, blue + pixel.blue
        end
      end
      blurred[row * side + column] = { red = floor(red / 9), green = floor(green / 9), blue = floor(blue / 9) }
    end
  end
  return blurred
end

---@param pixels Pixel[]
local function print_brightness(pixels)
  local sum = 0
  for _, pixel in ipairs(pixels) do
    sum = sum + pixel.red * 3 + pixel.green * 6 + pixel.blue
  end
  print(string.format("brightness %d", sum))
end

local side = tonumber(arg[1])
local pixels = mandelbrot(side)
print_brightness(pixels)
for _ = 1, 3 do
  pixels = blur(pixels, side)
  print_brightness(pixels)
end
