/* Streams of bytes: a message is packed by run lengths and sealed with RC4, then opened and compared. */
#include "../../programs/twin.h"
#include <stdint.h>

typedef struct { uint8_t *at; long length; } Bytes;

static Bytes with_room(long room) { return (Bytes){present(calloc(room, 1)), 0}; }

static void swap(uint8_t *state, uint8_t first, uint8_t second) {
    uint8_t held = state[first];
    state[first] = state[second];
    state[second] = held;
}

static Bytes rc4(const char *key, Bytes bytes) {
    uint8_t state[256], second = 0;
    for (int first = 0; first < 256; first++) state[first] = first;
    for (int first = 0; first < 256; first++) {
        second += state[first] + key[first % strlen(key)];
        swap(state, first, second);
    }
    Bytes result = with_room(bytes.length);
    second = 0;
    for (long at = 0; at < bytes.length; at++) {
        uint8_t first = at + 1;
        second += state[first];
        swap(state, first, second);
        result.at[result.length++] = bytes.at[at] ^ state[(state[first] + state[second]) % 256];
    }
    return result;
}

static Bytes pack(Bytes bytes) {
    Bytes packed = with_room(bytes.length * 2);
    for (long start = 0, length; start < bytes.length; start += length) {
        long limit = bytes.length - start < 255 ? bytes.length - start : 255;
        length = 1;
        while (length < limit && bytes.at[start + length] == bytes.at[start]) length++;
        packed.at[packed.length++] = length;
        packed.at[packed.length++] = bytes.at[start];
    }
    return packed;
}

static Bytes unpack(Bytes packed, long room) {
    Bytes bytes = with_room(room);
    for (long pair = 0; pair < packed.length / 2; pair++)
        for (int copy = 0; copy < packed.at[pair * 2]; copy++) bytes.at[bytes.length++] = packed.at[pair * 2 + 1];
    return bytes;
}

static uint32_t digest_of(Bytes bytes) {
    uint32_t digest = 0;
    for (long at = 0; at < bytes.length; at++) digest = digest * 31 + bytes.at[at];
    return digest;
}

int main(int count, char **arguments) {
    long length = size_argument(count, arguments);
    Bytes message = with_room(length);
    for (long at = 0; at < length; at++) message.at[message.length++] = (at / 5 * 37 + at / 7) % 256;
    Bytes packed = pack(message), sealed = rc4("Secret", packed);
    free(packed.at);
    printf("%ld bytes, digest %u\n", sealed.length, digest_of(sealed));
    Bytes unsealed = rc4("Secret", sealed), opened = unpack(unsealed, length);
    puts(opened.length == length && !memcmp(opened.at, message.at, length) ? "intact" : "damaged");
    free(message.at);
    free(sealed.at);
    free(unsealed.at);
    free(opened.at);
}
