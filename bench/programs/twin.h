/* What every C twin needs: its size argument, memory, and the random sequence that all twins share. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline long size_argument(int count, char **arguments) {
    long size = count == 2 ? atol(arguments[1]) : 0;
    if (size < 1) {
        fputs("expected one argument: a size of 1 or more\n", stderr);
        exit(2);
    }
    return size;
}

static inline void *present(void *memory) {
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

static inline long next_seed(long seed) { return seed * 16807 % 2147483647; }
