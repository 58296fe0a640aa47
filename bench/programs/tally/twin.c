/* Dictionaries: counting by text keys, then inserting and removing number keys. Both tables probe linearly. */
#include "../twin.h"

enum { PAGE_SLOTS = 1 << 17, VISITOR_SLOTS = 1 << 15 };
typedef struct { char name[12]; int visits; } Page;
typedef struct { long key, moment; } Visitor; /* A moment of 0 marks a free slot. */
static Page pages[PAGE_SLOTS];
static Visitor visitors[VISITOR_SLOTS];

static char *write_number(char *end, long number) {
    if (number > 9) end = write_number(end, number / 10);
    *end = '0' + number % 10;
    return end + 1;
}

static void count_visits(long count) {
    for (long moment = 0, seed = 1; moment < count; moment++) {
        seed = next_seed(seed);
        char name[sizeof pages->name] = "page";
        write_number(name + 4, seed % 50000);
        unsigned slot = 2166136261u;
        for (const char *letter = name; *letter; letter++) slot = (slot ^ *letter) * 16777619u;
        while (pages[slot %= PAGE_SLOTS].visits && strcmp(pages[slot].name, name)) slot++;
        if (!pages[slot].visits++) memcpy(pages[slot].name, name, sizeof name);
    }
}

static Visitor *find_visitor(long key) {
    unsigned long slot = key * 0x9E3779B97F4A7C15ul >> 40;
    while (visitors[slot %= VISITOR_SLOTS].moment && visitors[slot].key != key) slot++;
    return &visitors[slot];
}

/* The entries behind the gap are inserted again, so that no probe stops short of them. */
static void remove_visitor(Visitor *visitor) {
    visitor->moment = 0;
    for (long slot = visitor - visitors + 1; visitors[slot %= VISITOR_SLOTS].moment; slot++) {
        Visitor moved = visitors[slot];
        visitors[slot].moment = 0;
        *find_visitor(moved.key) = moved;
    }
}

static long departures(long count) {
    long left = 0;
    for (long moment = 1, seed = 7; moment <= count; moment++) {
        seed = next_seed(seed);
        long key = seed % 20011 * 100003;
        Visitor *visitor = find_visitor(key);
        if (visitor->moment) {
            left++;
            remove_visitor(visitor);
        } else {
            *visitor = (Visitor){key, moment};
        }
    }
    return left;
}

int main(int count, char **arguments) {
    long size = size_argument(count, arguments), used = 0;
    count_visits(size);
    const Page *best = pages;
    for (const Page *page = pages; page < pages + PAGE_SLOTS; page++) {
        if (!page->visits) continue;
        used++;
        if (page->visits > best->visits || (page->visits == best->visits && strcmp(page->name, best->name) < 0))
            best = page;
    }
    printf("%ld pages, %s has %d visits\n", used, best->name, best->visits);
    printf("%ld visitors came and left\n", departures(size));
}
