/* Graph search: the distance of every cell of a walled grid from one corner, breadth first. */
#include "../../programs/twin.h"

enum { UNREACHED = -1 };

static bool is_border(long position, long side) { return position == 0 || position == side - 1; }

static bool *walls_of(long side) {
    bool *walls = present(calloc(side * side, sizeof *walls));
    for (long row = 0, seed = 1; row < side; row++) {
        for (long column = 0; column < side; column++) {
            seed = next_seed(seed);
            walls[row * side + column] = is_border(row, side) || is_border(column, side) || (row > 1 && seed % 4 == 0);
        }
    }
    return walls;
}

static int *distances_from(int start, const bool *walls, int side) {
    int cells = side * side, steps[] = {1, side, -1, -side}, length = 0;
    int *distances = present(calloc(cells, sizeof *distances)), *queue = present(calloc(cells, sizeof *queue));
    for (int cell = 0; cell < cells; cell++) distances[cell] = UNREACHED;
    distances[start] = 0;
    queue[length++] = start;
    for (int head = 0; head < length; head++) {
        int cell = queue[head];
        for (int direction = 0; direction < 4; direction++) {
            int next = cell + steps[direction];
            if (!walls[next] && distances[next] == UNREACHED) {
                distances[next] = distances[cell] + 1;
                queue[length++] = next;
            }
        }
    }
    free(queue);
    return distances;
}

int main(int count, char **arguments) {
    long side = size_argument(count, arguments), reached = 0, total = 0;
    if (side < 3) {
        fputs("expected a size of 3 or more\n", stderr);
        return 2;
    }
    bool *walls = walls_of(side);
    int *distances = distances_from(side + 1, walls, side), farthest = 0;
    for (long cell = 0; cell < side * side; cell++) {
        if (distances[cell] == UNREACHED) continue;
        reached++;
        total += distances[cell];
        if (distances[cell] > farthest) farthest = distances[cell];
    }
    printf("%ld reached, total %ld, farthest %d\n", reached, total, farthest);
    free(walls);
    free(distances);
}
