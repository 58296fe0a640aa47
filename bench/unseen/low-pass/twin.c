/* Single precision: a signal is filtered and amplified three times. Samples are floats, and sums are doubles. */
#include "../../programs/twin.h"

enum { TAPS = 9 };

static const double taps[TAPS] = {0.02, 0.06, 0.12, 0.19, 0.22, 0.19, 0.12, 0.06, 0.02};

static float *filtered(const float *samples, long length) {
    float *result = present(calloc(length, sizeof *result));
    for (long start = 0; start < length; start++) {
        double sum = 0;
        for (int tap = 0; tap < TAPS; tap++) sum += taps[tap] * samples[start + tap];
        result[start] = sum;
    }
    return result;
}

static void amplify(float *samples, long length, double gain) {
    for (long at = 0; at < length; at++) {
        double louder = samples[at] * gain;
        samples[at] = louder < -1 ? -1 : louder > 1 ? 1 : louder;
    }
}

int main(int count, char **arguments) {
    long length = size_argument(count, arguments);
    if (length < 100) {
        fputs("expected a size of 100 or more\n", stderr);
        return 2;
    }
    float *samples = present(calloc(length, sizeof *samples));
    for (long at = 0; at < length; at++) samples[at] = at % 200 / 100.0 - 1 + (at * 73 % 101 - 50) / 200.0;
    for (int pass = 0; pass < 3; pass++) {
        length -= TAPS - 1;
        float *next = filtered(samples, length);
        free(samples);
        samples = next;
        amplify(samples, length, 1.1);
        double energy = 0;
        for (long at = 0; at < length; at++) energy += (double)samples[at] * samples[at];
        printf("energy %ld\n", (long)(energy * 1000));
    }
    free(samples);
}
