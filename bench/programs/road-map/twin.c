/* A table updated in place: the shortest way between every two towns (Floyd and Warshall). */
#include "../twin.h"

static void shorten(long *distances, long towns) {
    for (long via = 0; via < towns; via++) {
        const long *onward = distances + via * towns;
        for (long start = 0; start < towns; start++) {
            long *row = distances + start * towns, first_leg = row[via];
            for (long goal = 0; goal < towns; goal++)
                if (first_leg + onward[goal] < row[goal]) row[goal] = first_leg + onward[goal];
        }
    }
}

int main(int count, char **arguments) {
    long towns = size_argument(count, arguments), total = 0, longest = 0;
    long *distances = present(calloc(towns * towns, sizeof *distances));
    for (long town = 0; town < towns; town++) {
        for (long goal = 0, seed = town + 1; goal < towns; goal++) {
            seed = next_seed(seed);
            distances[town * towns + goal] = goal == town ? 0 : seed % 1000 + 1;
        }
    }
    shorten(distances, towns);
    for (long cell = 0; cell < towns * towns; cell++) {
        total += distances[cell];
        if (distances[cell] > longest) longest = distances[cell];
    }
    printf("total %ld, longest %ld\n", total, longest);
    free(distances);
}
