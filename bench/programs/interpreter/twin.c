/* Calls through an interface: a tree of formulas is evaluated for many inputs. */
#include "../twin.h"

typedef struct Formula Formula;
struct Formula {
    long (*evaluate)(const Formula *, const long *inputs);
    long number;
    Formula *left, *right, *condition;
};

static long evaluate(const Formula *self, const long *inputs) { return self->evaluate(self, inputs); }

static long literal(const Formula *self, const long *inputs) {
    (void)inputs;
    return self->number;
}

static long input(const Formula *self, const long *inputs) { return inputs[self->number]; }

static long addition(const Formula *self, const long *inputs) {
    return evaluate(self->left, inputs) + evaluate(self->right, inputs);
}

static long multiplication(const Formula *self, const long *inputs) {
    return evaluate(self->left, inputs) * evaluate(self->right, inputs) % 1009;
}

static long choice(const Formula *self, const long *inputs) {
    return evaluate(evaluate(self->condition, inputs) % 2 == 0 ? self->left : self->right, inputs);
}

static Formula *build(int depth, long start) {
    long seed = next_seed(start);
    Formula *formula = present(calloc(1, sizeof *formula));
    if (depth == 0) {
        formula->evaluate = seed % 2 == 0 ? literal : input;
        formula->number = seed % 2 == 0 ? seed % 100 : seed % 3;
        return formula;
    }
    formula->evaluate = seed % 5 < 2 ? addition : seed % 5 < 4 ? multiplication : choice;
    formula->left = build(depth - 1, seed + 1);
    formula->right = build(depth - 1, seed + 2);
    if (formula->evaluate == choice) formula->condition = build(depth - 1, seed + 3);
    return formula;
}

static void release(Formula *formula) {
    if (!formula) return;
    release(formula->left);
    release(formula->right);
    release(formula->condition);
    free(formula);
}

int main(int count, char **arguments) {
    long rounds = size_argument(count, arguments), total = 0;
    Formula *formula = build(9, 1);
    for (long round = 0; round < rounds; round++) total += evaluate(formula, (long[]){round, round % 7, round % 31});
    printf("total %ld\n", total);
    release(formula);
}
