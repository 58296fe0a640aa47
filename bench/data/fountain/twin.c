/* A list of small records, mapped again and again: particles fall and bounce. */
#include "../../programs/twin.h"
#include <math.h>

typedef struct { double height, distance, climb, speed; } Particle;

static const double tick = 0.125, gravity = 10;

static Particle moved(Particle old) {
    double height = old.height + old.climb * tick;
    double climb = height < 0 ? old.climb * -0.75 : old.climb - gravity * tick;
    return (Particle){fabs(height), old.distance + old.speed * tick, climb, old.speed};
}

static double energy_of(Particle particle) {
    return particle.height * gravity + (particle.climb * particle.climb + particle.speed * particle.speed) / 2;
}

int main(int count, char **arguments) {
    long size = size_argument(count, arguments);
    Particle *particles = present(calloc(size, sizeof *particles));
    for (long at = 0; at < size; at++) particles[at] = (Particle){at % 101, 0, at % 89 / 4.0, at % 17 - 8};
    for (int step = 0; step < 50; step++)
        for (long at = 0; at < size; at++) particles[at] = moved(particles[at]);
    double energy = 0, spread = 0;
    for (long at = 0; at < size; at++) energy += energy_of(particles[at]);
    for (long at = 0; at < size; at++) spread += fabs(particles[at].distance);
    printf("energy %.0f, spread %.0f\n", floor(energy), floor(spread));
    free(particles);
}
