/* Floats in small records: five bodies under gravity. */
#include "../twin.h"
#include <math.h>

enum { PLANETS = 5 };
typedef struct { double x, y, z; } Vector;
typedef struct { Vector position, velocity; double mass; } Planet;

static Vector add_scaled(Vector base, Vector step, double factor) {
    return (Vector){base.x + step.x * factor, base.y + step.y * factor, base.z + step.z * factor};
}

static double squared_length(Vector v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

static void advance(Planet *planets, double seconds) {
    for (int target = 0; target < PLANETS; target++) {
        Vector pull = {0, 0, 0};
        for (int source = 0; source < PLANETS; source++) {
            if (source == target) continue;
            Vector offset = add_scaled(planets[source].position, planets[target].position, -1);
            double squared = squared_length(offset);
            pull = add_scaled(pull, offset, planets[source].mass / (squared * sqrt(squared)));
        }
        planets[target].velocity = add_scaled(planets[target].velocity, pull, seconds);
    }
    for (int n = 0; n < PLANETS; n++)
        planets[n].position = add_scaled(planets[n].position, planets[n].velocity, seconds);
}

static void print_kinetic_energy(const Planet *planets) {
    double energy = 0;
    for (int n = 0; n < PLANETS; n++) energy += 0.5 * planets[n].mass * squared_length(planets[n].velocity);
    printf("%.9f\n", energy);
}

int main(int count, char **arguments) {
    Planet planets[PLANETS] = {{.mass = 1}};
    for (int n = 1; n < PLANETS; n++) planets[n] = (Planet){{n * n, 0, n / 10.0}, {0, 1.0 / n, 0}, n / 10000.0};
    print_kinetic_energy(planets);
    for (long left = size_argument(count, arguments); left > 0; left--) advance(planets, 0.01);
    print_kinetic_energy(planets);
}
