/* Trees: many short-lived ones beside one that stays. */
#include "../twin.h"

typedef struct Node { struct Node *left, *right; } Node;

static Node *grow(long depth) {
    Node *node = present(malloc(sizeof *node));
    node->left = depth ? grow(depth - 1) : NULL;
    node->right = depth ? grow(depth - 1) : NULL;
    return node;
}

static long node_count(const Node *node) {
    return node->left ? 1 + node_count(node->left) + node_count(node->right) : 1;
}

static void release(Node *node) {
    if (node->left) {
        release(node->left);
        release(node->right);
    }
    free(node);
}

int main(int count, char **arguments) {
    long deepest = size_argument(count, arguments);
    Node *kept = grow(deepest);
    for (long depth = 4; depth <= deepest; depth += 4) {
        long trees = 1L << (deepest - depth + 4), nodes = 0;
        for (long n = 0; n < trees; n++) {
            Node *tree = grow(depth);
            nodes += node_count(tree);
            release(tree);
        }
        printf("%ld trees of depth %ld have %ld nodes\n", trees, depth, nodes);
    }
    printf("the kept tree has %ld nodes\n", node_count(kept));
    release(kept);
}
