/* Compression: LZ77 with a hash table of the latest positions, then the way back. */
#include "../../programs/twin.h"
#include <stdint.h>

enum { WINDOW = 65536, SLOTS = 32768, LONGEST_WORD = 7 };

typedef struct { uint16_t distance; uint8_t count, next; } Token;

static int write_prose(uint8_t *letters, long words) {
    int length = 0;
    for (long seed = 1; words > 0; words--) {
        seed = next_seed(seed);
        int word = seed % 500;
        for (int place = 0; place < 3 + word % 4; place++)
            letters[length++] = 'a' + (word * (place + 1) + word / 26 * place * place) % 26;
        letters[length++] = ' ';
    }
    return length;
}

static int slot_at(const uint8_t *input, int length, int position) {
    if (position + 2 >= length) return 0;
    return (input[position] * 1089 + input[position + 1] * 33 + input[position + 2]) % SLOTS;
}

static Token token_at(const uint8_t *input, int length, int position, int earlier) {
    if (position - earlier >= WINDOW) return (Token){0, 0, input[position]};
    int limit = length - position - 1 < 255 ? length - position - 1 : 255, count = 0;
    while (count < limit && input[earlier + count] == input[position + count]) count++;
    return (Token){position - earlier, count, input[position + count]};
}

static int compress(const uint8_t *input, int length, Token *tokens) {
    static int latest[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) latest[slot] = -WINDOW;
    int written = 0;
    for (int position = 0; position < length;) {
        int slot = slot_at(input, length, position);
        Token token = token_at(input, length, position, latest[slot]);
        latest[slot] = position;
        tokens[written++] = token;
        position += token.count + 1;
    }
    return written;
}

static int expand(const Token *tokens, int count, uint8_t *output) {
    int length = 0;
    for (int at = 0; at < count; at++) {
        Token token = tokens[at];
        for (int copied = 0; copied < token.count; copied++, length++) output[length] = output[length - token.distance];
        output[length++] = token.next;
    }
    return length;
}

int main(int count, char **arguments) {
    long words = size_argument(count, arguments), room = words * LONGEST_WORD;
    uint8_t *prose = present(calloc(room, 1)), *expanded = present(calloc(room, 1));
    Token *tokens = present(calloc(room, sizeof *tokens));
    int length = write_prose(prose, words), written = compress(prose, length, tokens);
    printf("%d bytes in %d tokens\n", length, written);
    puts(expand(tokens, written, expanded) == length && !memcmp(expanded, prose, length) ? "intact" : "damaged");
    free(prose);
    free(expanded);
    free(tokens);
}
