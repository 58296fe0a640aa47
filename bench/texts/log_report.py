"""The twin of LogReport.strict."""

import sys
from collections import Counter


def main() -> None:
    requests: Counter[str] = Counter()
    durations: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    with open(sys.argv[1], encoding="utf-8") as log:
        for line in log:
            fields = line.split(" ")
            requests[fields[3]] += 1
            durations[fields[3]] += int(fields[5])
            if fields[1] == "ERROR":
                errors[line[:13]] += 1
    for page in sorted(requests):
        print(f"{page}: {requests[page]} requests, {durations[page]} ms")
    for hour in sorted(errors):
        print(f"{hour}: {errors[hour]} errors")


main()
