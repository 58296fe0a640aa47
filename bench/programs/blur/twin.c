/* Images: the Mandelbrot set is painted, then blurred three times. */
#include "../twin.h"

typedef struct { int red, green, blue; } Pixel;

static int escape_time(double real, double imaginary) {
    int rounds = 0;
    for (double x = 0, y = 0; rounds < 32 && x * x + y * y <= 4; rounds++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return rounds;
}

static long clamp(long position, long side) { return position < 0 ? 0 : position < side ? position : side - 1; }

static Pixel average_around(const Pixel *pixels, long side, long row, long column) {
    Pixel sum = {0, 0, 0};
    for (long near_row = row - 1; near_row <= row + 1; near_row++) {
        for (long near_column = column - 1; near_column <= column + 1; near_column++) {
            Pixel pixel = pixels[clamp(near_row, side) * side + clamp(near_column, side)];
            sum = (Pixel){sum.red + pixel.red, sum.green + pixel.green, sum.blue + pixel.blue};
        }
    }
    return (Pixel){sum.red / 9, sum.green / 9, sum.blue / 9};
}

static void print_brightness(const Pixel *pixels, long side) {
    long sum = 0;
    for (long at = 0; at < side * side; at++) sum += pixels[at].red * 3 + pixels[at].green * 6 + pixels[at].blue;
    printf("brightness %ld\n", sum);
}

int main(int count, char **arguments) {
    long side = size_argument(count, arguments);
    Pixel *pixels = present(calloc(side * side, sizeof *pixels));
    for (long row = 0; row < side; row++) {
        for (long column = 0; column < side; column++) {
            int rounds = escape_time(column * 3.0 / side - 2, row * 3.0 / side - 1.5);
            pixels[row * side + column] = (Pixel){rounds * 7, rounds * 29 % 256, rounds * 83 % 256};
        }
    }
    print_brightness(pixels, side);
    for (int pass = 0; pass < 3; pass++) {
        Pixel *blurred = present(calloc(side * side, sizeof *blurred));
        for (long row = 0; row < side; row++)
            for (long column = 0; column < side; column++)
                blurred[row * side + column] = average_around(pixels, side, row, column);
        free(pixels);
        pixels = blurred;
        print_brightness(pixels, side);
    }
    free(pixels);
}
