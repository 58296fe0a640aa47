/* Records of four bytes: a photo is blurred four times by a box of three by three. Its border stays. */
#include "../../programs/twin.h"
#include <stdint.h>

typedef struct { uint8_t red, green, blue, alpha; } Color;

static Color average(const Color *colors, long side, long row, long column) {
    int red = 0, green = 0, blue = 0, alpha = 0;
    for (int down = -1; down < 2; down++) {
        for (int across = -1; across < 2; across++) {
            Color color = colors[(row + down) * side + column + across];
            red += color.red;
            green += color.green;
            blue += color.blue;
            alpha += color.alpha;
        }
    }
    return (Color){red / 9, green / 9, blue / 9, alpha / 9};
}

static bool is_inside(long position, long side) { return position > 0 && position < side - 1; }

static Color *blurred(const Color *colors, long side) {
    Color *result = present(calloc(side * side, sizeof *result));
    for (long row = 0; row < side; row++) {
        for (long column = 0; column < side; column++) {
            bool inside = is_inside(row, side) && is_inside(column, side);
            result[row * side + column] = inside ? average(colors, side, row, column) : colors[row * side + column];
        }
    }
    return result;
}

static long brightness(const Color *colors, long length) {
    long sum = 0;
    for (long at = 0; at < length; at++)
        sum += colors[at].red * 3 + colors[at].green * 6 + colors[at].blue + colors[at].alpha;
    return sum;
}

int main(int count, char **arguments) {
    long side = size_argument(count, arguments);
    Color *colors = present(calloc(side * side, sizeof *colors));
    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++)
            colors[row * side + column] =
                (Color){row * column % 256, (row ^ column) % 256, (row * 3 + column * 7) % 256, 255 - row % 64};
    for (int pass = 0; pass < 4; pass++) {
        Color *next = blurred(colors, side);
        free(colors);
        colors = next;
        printf("brightness %ld\n", brightness(colors, side * side));
    }
    free(colors);
}
