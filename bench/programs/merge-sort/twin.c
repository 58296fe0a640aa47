/* Sorting: a merge sort with one spare buffer. */
#include "../twin.h"

static void sort(long *numbers, long *spare, long length) {
    if (length < 2) return;
    long half = length / 2;
    sort(numbers, spare, half);
    sort(numbers + half, spare, length - half);
    memcpy(spare, numbers, half * sizeof *spare);
    for (long position = 0, left = 0, right = half; left < half; position++)
        numbers[position] = right == length || spare[left] <= numbers[right] ? spare[left++] : numbers[right++];
}

int main(int count, char **arguments) {
    long length = size_argument(count, arguments), sum = 0;
    long *numbers = present(calloc(length, sizeof *numbers)), *spare = present(calloc(length, sizeof *spare));
    for (long position = 0, seed = 1; position < length; position++) {
        seed = next_seed(seed);
        numbers[position] = seed % 1000000;
    }
    sort(numbers, spare, length);
    for (long position = 0; position < length; position++) sum = (sum * 31 + numbers[position]) % 1000000007;
    printf("from %ld to %ld, checksum %ld\n", numbers[0], numbers[length - 1], sum);
    free(numbers);
    free(spare);
}
