/* Floats in rows: the product of two square matrices, each of its rows a weighted sum of the second's rows. */
#include "../../programs/twin.h"

static double *filled(long side, long stride) {
    double *cells = present(calloc(side * side, sizeof *cells));
    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++)
            cells[row * side + column] = (row * stride + column * 7) % 23 / 8.0;
    return cells;
}

static double *multiplied(const double *left, const double *right, long side) {
    double *product = present(calloc(side * side, sizeof *product));
    for (long row = 0; row < side; row++) {
        for (long inner = 0; inner < side; inner++) {
            double factor = left[row * side + inner];
            for (long column = 0; column < side; column++)
                product[row * side + column] += factor * right[inner * side + column];
        }
    }
    return product;
}

int main(int count, char **arguments) {
    long side = size_argument(count, arguments);
    double *left = filled(side, 3), *right = filled(side, 5), *product = multiplied(left, right, side);
    double trace = 0, total = 0;
    for (long row = 0; row < side; row++) trace += product[row * side + row];
    for (long cell = 0; cell < side * side; cell++) total += product[cell];
    printf("trace %ld, total %ld\n", (long)trace, (long)total);
    free(left);
    free(right);
    free(product);
}
