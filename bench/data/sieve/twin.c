/* Flags: the sieve of Eratosthenes, then a count of the primes and the twin primes. */
#include "../../programs/twin.h"

static bool *primality(long limit) {
    bool *is_prime = present(calloc(limit, sizeof *is_prime));
    for (long number = 2; number < limit; number++) is_prime[number] = true;
    for (long factor = 2; factor * factor < limit; factor++)
        if (is_prime[factor])
            for (long multiple = factor * factor; multiple < limit; multiple += factor) is_prime[multiple] = false;
    return is_prime;
}

int main(int count, char **arguments) {
    long limit = size_argument(count, arguments), primes = 0, twins = 0;
    bool *is_prime = primality(limit);
    for (long number = 0; number < limit; number++) primes += is_prime[number];
    for (long number = 2; number < limit; number++) twins += is_prime[number] && is_prime[number - 2];
    printf("%ld primes, %ld twins\n", primes, twins);
    free(is_prime);
}
