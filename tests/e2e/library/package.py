# SPDX-License-Identifier: LGPL-2.1-or-later
"""The package against trfilter's reports. TRACES holds sort.gz, and STORED the stored traces."""

import gzip
import os
import subprocess
import unittest
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas

import trfilter
from trfilter import InsnKind, StepKind

SORT = Path(os.environ["TRACES"], "sort.gz")


class Package(unittest.TestCase):
    def setUp(self) -> None:
        self.trace = trfilter.open(SORT)
        self.insns = np.concatenate(list(self.trace.batches()))

    def test_instructions_have_the_report_s_counts_and_bytes(self) -> None:
        reported: Counter[str] = Counter()
        for row in self.trace.report("insns"):
            reported[row["bytes"]] += row["count"]
        read = Counter(bytes(code[:length]).hex()
                       for code, length in zip(self.insns["bytes"], self.insns["length"]))
        self.assertEqual(read, reported)
        both = np.concatenate([batch["insn"] for batch in self.trace.batches(mode="both")])
        self.assertEqual(np.bincount(both, minlength=len(self.trace.insns)).tolist(),
                         self.trace.executions.tolist())

    def test_each_instruction_leads_to_the_next(self) -> None:
        now, following = self.insns[:-1], self.insns[1:]
        leads_to = np.where(now["taken"], now["target"], now["address"] + now["length"])
        self.assertEqual(leads_to.tolist(), following["address"].tolist())

    def test_names_and_pandas(self) -> None:
        frame = pandas.DataFrame(self.trace.report("branches", top=1, function="getenv"))
        branches = self.insns[self.insns["kind"] == InsnKind.BRANCH]
        chosen = branches[self.trace.names(branches["address"]) == frame["symbol"][0]]
        self.assertEqual((len(chosen), chosen["taken"].sum()),
                         (frame["count"][0], frame["taken"][0]))
        self.assertEqual(self.trace.insn_names(chosen["insn"])[0], frame["symbol"][0])
        self.assertEqual(self.trace.names([1]).tolist(), [None])

    def test_steps_have_the_kernel_s_work(self) -> None:
        steps = np.concatenate(list(self.trace.steps()))
        self.assertEqual(steps["count"].sum(), len(self.insns))
        work = steps[steps["kind"] == StepKind.KERNEL]
        names = np.array([cause["name"] for cause in self.trace.causes])[work["operand"]]
        rows = self.trace.report("syscalls")
        self.assertGreater(len(rows), 5)
        for row in rows:
            own = work[names == row["name"]]
            self.assertEqual((own["starts_cause"].sum(), own["kernel_count"].sum()),
                             (row["calls"], row["kernel_instructions"]))

    def test_physical_addresses_are_the_export_s(self) -> None:
        text = subprocess.check_output(["trfilter", SORT, "--export", "text", "--limit", "5000"],
                                       text=True)
        fields = [field.split() for line in text.splitlines() for field in line.split("\t")[6:]]
        wanted = [int(field[-1][1:].split(",")[0], 16) for field in fields]
        self.assertGreater(len(wanted), 500)
        self.assertEqual(next(self.trace.accesses(limit=5000))["physical"].tolist(), wanted)

    def test_every_stored_trace_and_its_marks(self) -> None:
        warnings.simplefilter("ignore", trfilter.TraceWarning)
        nvalues = 0
        for path in Path(os.environ["STORED"]).glob("*.gz"):
            with open(path, "rb") as file, trfilter.open(file.fileno()) as trace:
                summary, = trace.report(cr3="all")
                self.assertEqual(sum(int(steps["count"].sum()) for steps in trace.steps()),
                                 summary["total"])
                values = [(mark["name"], mark["value"]) for mark in trace.marks()
                          if mark["type"] == trfilter.MarkType.VALUE]
                events = trace.report("events", cr3="all") if values else []
                for name, value in values:
                    self.assertIn((name, value), [(row["name"], row["value"]) for row in events])
                nvalues += len(values)
        self.assertGreater(nvalues, 0)

    def test_damage_raises_with_its_offset(self) -> None:
        plain = gzip.decompress(SORT.read_bytes())
        Path("cut").write_bytes(plain[:-5])
        with self.assertRaises(trfilter.DamagedTrace) as caught:
            trfilter.open("cut")
        self.assertIn(caught.exception.offset, range(len(plain) - 100, len(plain)))
        with self.assertWarnsRegex(trfilter.TraceWarning, "only what precedes"):
            partial = trfilter.open("cut", partial=True)
        self.assertEqual(sum(map(len, partial.batches())), len(self.insns))

    def test_damage_after_opening_raises_too(self) -> None:
        Path("copy.gz").write_bytes(SORT.read_bytes())
        trace = trfilter.open("copy.gz")
        os.truncate("copy.gz", 1000)
        self.assertRaises(trfilter.DamagedTrace, list, trace.batches())

    def test_other_failures(self) -> None:
        self.assertRaises(FileNotFoundError, trfilter.open, "absent.gz")
        self.assertRaises(MemoryError, trfilter.open, SORT, max_memory=100000)
        self.assertRaises(ValueError, self.trace.batches, skip=-1)
        self.assertRaises(ValueError, self.trace.batches, process=7)
        self.assertRaisesRegex(trfilter.ReportError, "functions", self.trace.report, "function_")
        stored = trfilter.open(Path(os.environ["STORED"], "format-1-sort.gz"))
        self.assertRaisesRegex(ValueError, "--kernel", stored.batches, mode="kernel")

    def test_an_iterator_outlives_its_trace(self) -> None:
        batches = self.trace.batches()
        self.trace.close()
        self.assertEqual(sum(map(len, batches)), len(self.insns))
        self.assertRaisesRegex(ValueError, "closed", self.trace.batches)


unittest.main()
