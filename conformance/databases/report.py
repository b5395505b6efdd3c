"""Counts verdicts, and prints examples and totals."""

from collections import Counter, defaultdict

from conformance.databases.verdicts import FAILURES, VERDICTS


class Report:
    def __init__(self, shown):
        self.shown = shown
        self.listed, self.present = Counter(), Counter()
        self.verdicts = defaultdict(Counter)

    def add(self, entry, records):
        """Count an entry, which is absent if `records` is None, and print its shortest examples."""
        self.listed[entry.database] += 1
        if records is None:
            if "refused" in self.shown:
                print(f"absent: {entry.label}")
            return
        counts = Counter(record["verdict"] for record in records)
        self.verdicts[entry.database] += counts
        if counts["same"] or counts["known"]:  # a name that only ever raises is not covered
            self.present[entry.database] += 1
        elif "refused" in self.shown:
            print(f"never answers as torch does: {entry.label}")
        alike = defaultdict(list)
        for record in records:
            if record["verdict"] in self.shown:
                alike[record["verdict"], record["detail"].partition(":")[0]].append(record)
        for (verdict, _), group in alike.items():
            example = min(group, key=lambda record: len(record["arguments"]))
            print(f"{verdict} x{len(group)}: {entry.label} [{example['group']}]", end=" ")
            print(f"{example['arguments']}\n    {example['detail']}", flush=True)

    def finish(self):
        """Print the totals, and return whether the run passed."""
        total = sum(self.verdicts.values(), Counter())
        print(f"\n{'':10}{'entries':>12}" + "".join(f"{verdict:>12}" for verdict in VERDICTS))
        for database, listed in self.listed.items():
            counts = "".join(f"{self.verdicts[database][verdict]:12}" for verdict in VERDICTS)
            print(f"{database:10}{f'{self.present[database]}/{listed}':>12}{counts}")
        unanswered = total["refused"] + total["unclear"]
        answerable = total.total() - total["both raise"] - total["lenient"]
        passed = bool(self.present) and not any(total[verdict] for verdict in FAILURES)
        print(
            f"{'PASS' if passed else 'FAIL'}: {total.total()} samples, {total['different']} "
            f"silently different, {total['death']} deaths, "
            f"{unanswered / max(answerable, 1):.2%} refused or unclear"
        )
        return passed
