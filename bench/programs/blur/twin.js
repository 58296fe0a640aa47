// Images: the Mandelbrot set is painted, then blurred three times.

/** @typedef {{red: number, green: number, blue: number}} Pixel */

/** @param {number} real @param {number} imaginary */
function escapeTime(real, imaginary) {
  let rounds = 0;
  for (let x = 0, y = 0; rounds < 32 && x * x + y * y <= 4; rounds++) {
    const nextX = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = nextX;
  }
  return rounds;
}

/** @param {number} side @returns {Pixel[]} */
function mandelbrot(side) {
  const pixels = [];
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      const rounds = escapeTime((column * 3) / side - 2, (row * 3) / side - 1.5);
      pixels.push({ red: rounds * 7, green: (rounds * 29) % 256, blue: (rounds * 83) % 256 });
    }
  }
  return pixels;
}

/** @param {Pixel[]} pixels @param {number} side @returns {Pixel[]} */
function blur(pixels, side) {
  /** @param {number} position */
  const clamp = (position) => Math.min(Math.max(position, 0), side - 1);
  const blurred = [];
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      let red = 0, green = 0, blue = 0;
      for (let nearRow = row - 1; nearRow <= row + 1; nearRow++) {
        const start = clamp(nearRow) * side;
        for (let nearColumn = column - 1; nearColumn <= column + 1; nearColumn++) {
          const pixel = pixels[start + clamp(nearColumn)];
          red += pixel.red;
          green += pixel.green;
          blue += pixel.blue;
        }
      }
      blurred.push({ red: Math.floor(red / 9), green: Math.floor(green / 9), blue: Math.floor(blue / 9) });
    }
  }
  return blurred;
}

/** @param {Pixel[]} pixels */
function printBrightness(pixels) {
  console.log(`brightness ${pixels.reduce((sum, { red, green, blue }) => sum + red * 3 + green * 6 + blue, 0)}`);
}

const side = Number(process.argv[2]);
let pixels = mandelbrot(side);
printBrightness(pixels);
for (let pass = 0; pass < 3; pass++) {
  pixels = blur(pixels, side);
  printBrightness(pixels);
}
