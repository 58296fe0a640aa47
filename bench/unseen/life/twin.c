/* A cellular automaton: four generations of Conway's Life, inside a dead border. */
#include "../../programs/twin.h"

static bool survives(const bool *cells, long side, long row, long column) {
    if (row == 0 || column == 0 || row == side - 1 || column == side - 1) return false;
    const bool *here = cells + row * side + column, *above = here - side, *below = here + side;
    int count = above[-1] + above[0] + above[1] + here[-1] + here[1] + below[-1] + below[0] + below[1];
    return count == 3 || (count == 2 && *here);
}

static bool *next_cells(const bool *cells, long side) {
    bool *next = present(calloc(side * side, sizeof *next));
    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++) next[row * side + column] = survives(cells, side, row, column);
    return next;
}

int main(int count, char **arguments) {
    long side = size_argument(count, arguments);
    bool *cells = present(calloc(side * side, sizeof *cells));
    for (long at = 0, seed = 1; at < side * side; at++) {
        seed = next_seed(seed);
        cells[at] = seed % 3 == 0;
    }
    for (int generation = 0; generation < 4; generation++) {
        bool *next = next_cells(cells, side);
        free(cells);
        cells = next;
        long population = 0;
        for (long at = 0; at < side * side; at++) population += cells[at];
        printf("population %ld\n", population);
    }
    free(cells);
}
