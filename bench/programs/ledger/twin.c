/* Errors as values: orders that fail up to three calls deep, and leave the account as it was. */
#include "../twin.h"

typedef struct { long balance, bookings; } Account;
typedef enum { BOOKED, OVERDRAWN, OVER_LIMIT } Outcome;

static Outcome check(long amount) { return amount > 900 ? OVER_LIMIT : BOOKED; }

static Outcome deposit(Account *account, long amount) {
    Outcome outcome = check(amount);
    if (outcome == BOOKED) *account = (Account){account->balance + amount, account->bookings + 1};
    return outcome;
}

static Outcome withdraw(Account *account, long amount) {
    Outcome outcome = check(amount);
    if (outcome != BOOKED) return outcome;
    if (amount > account->balance) return OVERDRAWN;
    *account = (Account){account->balance - amount, account->bookings + 1};
    return BOOKED;
}

static Outcome book(Account *account, long order) {
    long amount = order % 1000;
    if (order % 3 == 0) return deposit(account, amount);
    Outcome outcome = withdraw(account, amount);
    return outcome == BOOKED ? withdraw(account, 1) : outcome;
}

int main(int count, char **arguments) {
    Account account = {1000, 0};
    long overdrawn = 0, over_limit = 0;
    for (long left = size_argument(count, arguments), seed = 1; left > 0; left--) {
        seed = next_seed(seed);
        Account changed = account;
        Outcome outcome = book(&changed, seed);
        if (outcome == BOOKED) account = changed;
        else if (outcome == OVERDRAWN) overdrawn++;
        else over_limit++;
    }
    printf("balance %ld after %ld bookings\n", account.balance, account.bookings);
    printf("%ld overdrawn, %ld over the limit\n", overdrawn, over_limit);
}
