/* Texts: paragraphs are made up, split, searched and wrapped. */
#include "../twin.h"
#include <ctype.h>

enum { WORDS = 100, LONGEST_WORD = 9, WIDTH = 60 };
static const char *const SYLLABLES[] = {"ka", "lo", "mim", "a", "ten", "net", "ol", "u"};
typedef struct { long palindromes, vowels, letters; } Counts;

static void write_paragraph(char *end, long seed) {
    for (int word = 0; word < WORDS; word++) {
        seed = next_seed(seed);
        for (long left = seed % 3, rest = seed; left >= 0; left--, rest /= 8)
            for (const char *letter = SYLLABLES[rest % 8]; *letter; letter++) *end++ = *letter;
        *end++ = ' ';
    }
    end[-1] = 0;
}

static bool is_palindrome(const char *word, size_t length) {
    for (size_t low = 0; low < length / 2; low++)
        if (word[low] != word[length - 1 - low]) return false;
    return true;
}

static void count_line(Counts *counts, const char *line, size_t length) {
    counts->letters += length;
    for (size_t at = 0; at < length; at++) {
        char letter = line[at];
        counts->vowels += letter == 'a' || letter == 'e' || letter == 'i' || letter == 'o' || letter == 'u';
    }
}

int main(int count, char **arguments) {
    long paragraphs = size_argument(count, arguments);
    Counts counts = {0, 0, 0};
    char text[WORDS * (LONGEST_WORD + 1)], line[WIDTH + 1] = "";
    for (long start = 1; start <= paragraphs; start++) {
        write_paragraph(text, start);
        for (char *found = text; (found = strstr(found, "tenten")); found += 6) memcpy(found, "twenty", 6);
        size_t used = 0;
        for (char *word = strtok(text, " "); word; word = strtok(NULL, " ")) {
            size_t length = strlen(word);
            counts.palindromes += is_palindrome(word, length);
            if (used + length >= WIDTH) {
                count_line(&counts, line, used);
                used = 0;
            }
            if (used) line[used++] = ' ';
            memcpy(line + used, word, length + 1);
            line[used] = toupper(line[used]);
            used += length;
        }
        count_line(&counts, line, used);
    }
    printf("%ld palindromes, %ld small vowels, %ld characters\n", counts.palindromes, counts.vowels, counts.letters);
    for (char *letter = line; *letter; letter++) *letter = toupper(*letter);
    puts(line);
}
