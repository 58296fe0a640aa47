/* Edge records: union-find by size lays only those cables that join two networks. */
#include "../../programs/twin.h"
#include <stdint.h>

typedef struct { int32_t start, end; uint8_t cost; } Cable;

static Cable *offered(long nodes) {
    Cable *cables = present(calloc(nodes * 2, sizeof *cables));
    for (long at = 0, seed = 1; at < nodes * 2; at++) {
        seed = next_seed(seed);
        long start = seed % nodes;
        cables[at] = (Cable){start, (start + seed / 256 % 5000) % nodes, seed % 256};
    }
    return cables;
}

static int32_t root_of(const int32_t *parents, int32_t node) {
    while (parents[node] != node) node = parents[node];
    return node;
}

static void join(int32_t *parents, int32_t *sizes, int32_t first, int32_t second) {
    int32_t larger = sizes[first] < sizes[second] ? second : first, smaller = first + second - larger;
    parents[smaller] = larger;
    sizes[larger] += sizes[smaller];
}

int main(int count, char **arguments) {
    long nodes = size_argument(count, arguments), networks = nodes, total = 0;
    Cable *cables = offered(nodes);
    int32_t *parents = present(calloc(nodes, sizeof *parents)), *sizes = present(calloc(nodes, sizeof *sizes));
    for (int32_t node = 0; node < nodes; node++) {
        parents[node] = node;
        sizes[node] = 1;
    }
    for (long at = 0; at < nodes * 2; at++) {
        int32_t first = root_of(parents, cables[at].start), second = root_of(parents, cables[at].end);
        if (first == second) continue;
        join(parents, sizes, first, second);
        networks--;
        total += cables[at].cost;
    }
    int32_t largest = 0;
    for (long node = 0; node < nodes; node++)
        if (sizes[node] > largest) largest = sizes[node];
    printf("%ld networks, the largest of %d, cost %ld\n", networks, largest, total);
    free(cables);
    free(parents);
    free(sizes);
}
