/* Recursion: two branching ones and a tail call. */
#include "../twin.h"

static long fibonacci(long number) { return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2); }

static long ways_to_pay(long amount, long largest_coin) {
    if (amount == 0) return 1;
    if (amount < 0 || largest_coin == 0) return 0;
    return ways_to_pay(amount - largest_coin, largest_coin) + ways_to_pay(amount, largest_coin - 1);
}

static int common_divisor(int first, int second) { return second ? common_divisor(second, first % second) : first; }

int main(int count, char **arguments) {
    long number = size_argument(count, arguments), coprime = 0;
    for (int first = 1; first <= number * 20; first++)
        for (int second = 1; second <= number * 20; second++) coprime += common_divisor(first, second) == 1;
    printf("Fibonacci number %ld\n", fibonacci(number));
    printf("%ld ways to pay\n", ways_to_pay(number + 20, number));
    printf("%ld coprime pairs\n", coprime);
}
