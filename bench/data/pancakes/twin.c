/* Short lists: for each order of a stack of pancakes, how many flips bring the smallest to the top (fannkuch). */
#include "../../programs/twin.h"

enum { TALLEST = 16 };

typedef struct { int at[TALLEST]; } Stack;

static void swap(Stack *stack, int first, int second) {
    int held = stack->at[first];
    stack->at[first] = stack->at[second];
    stack->at[second] = held;
}

static void reverse(Stack *stack, int start, int end) {
    for (; start < end; start++, end--) swap(stack, start, end);
}

static int flips_of(Stack stack) {
    int flips = 0;
    for (; stack.at[0] != 0; flips++) reverse(&stack, 0, stack.at[0]);
    return flips;
}

static void advance(Stack *order, int last) {
    int pivot = last - 1;
    while (pivot >= 0 && order->at[pivot] > order->at[pivot + 1]) pivot--;
    reverse(order, pivot + 1, last);
    if (pivot < 0) return;
    int larger = pivot + 1;
    while (order->at[larger] < order->at[pivot]) larger++;
    swap(order, pivot, larger);
}

int main(int count, char **arguments) {
    long height = size_argument(count, arguments), orders = 1, total = 0;
    if (height > TALLEST) {
        fprintf(stderr, "expected a size of at most %d\n", TALLEST);
        return 2;
    }
    Stack order = {{0}};
    int most = 0;
    for (int at = 0; at < height; at++) {
        order.at[at] = at;
        orders *= at + 1;
    }
    for (long round = 0; round < orders; round++) {
        int flips = flips_of(order);
        total += flips;
        if (flips > most) most = flips;
        advance(&order, height - 1);
    }
    printf("%ld flips, at most %d\n", total, most);
}
