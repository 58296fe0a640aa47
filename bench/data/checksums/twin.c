/* Bit operations over bytes: CRC-32 by a table, and Adler-32. */
#include "../../programs/twin.h"
#include <stdint.h>

static uint32_t crc_of_byte(uint32_t crc) {
    for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    return crc;
}

static uint32_t crc32(const uint8_t *bytes, long length) {
    uint32_t table[256], crc = UINT32_MAX;
    for (int byte = 0; byte < 256; byte++) table[byte] = crc_of_byte(byte);
    for (long at = 0; at < length; at++) crc = table[(crc ^ bytes[at]) & 255] ^ crc >> 8;
    return crc ^ UINT32_MAX;
}

static uint32_t adler32(const uint8_t *bytes, long length) {
    uint32_t low = 1, high = 0;
    for (long at = 0; at < length; at++) {
        low = (low + bytes[at]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

int main(int count, char **arguments) {
    long length = size_argument(count, arguments);
    uint8_t *message = present(calloc(length, 1));
    for (long at = 0; at < length; at++) message[at] = (at * 31 + at / 251) % 256;
    printf("CRC-32 %u, Adler-32 %u\n", crc32(message, length), adler32(message, length));
    free(message);
}
