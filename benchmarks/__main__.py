"""Time Prestruct beside each peer, on one core and then on all, and check that their answers agree."""

import argparse
import platform
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Case, Outcome, run_side
from prestruct_core.parallel import core_count

OURS = "Prestruct"
HEADINGS = (
    "Case",
    "One core",
    "All cores",
    "Gain",
    "Fastest peer",
    "Ratio",
    "On all cores",
    "Target",
    "Peak",
)

Outcomes = dict[int, dict[str, Outcome]]  # by cores, and then by side


def main() -> int:
    files = sorted(Path(__file__).parent.glob("*.py"))
    known = [file.stem for file in files if "\ndef cases(" in file.read_text("utf-8")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--case", default="", metavar="TEXT", help="only the cases with this in their name")
    parser.add_argument("--cores", type=int, action="append", metavar="N", help="only on this many cores")
    parser.add_argument("--no-peers", action="store_true", help="time Prestruct alone")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(known)}")
    print(f"{platform.platform()}, Python {platform.python_version()}, {core_count()} cores")
    start, rows, faults = time.monotonic(), [HEADINGS, ("---",) * len(HEADINGS)], []
    for name in arguments.names or known:
        module = f"benchmarks.{name}"
        for number, case in enumerate(import_module(module).cases()):
            if arguments.case.lower() not in case.name.lower():
                continue
            print(f"\n{name}: {case.name}" + (f"\n  {case.note}" if case.note else ""), flush=True)
            usual = sorted({1 if case.on_one_core else core_count(), core_count()})
            peers = [] if arguments.no_peers else list(case.peers)
            try:
                outcomes = {n: _run(module, number, peers, n) for n in arguments.cores or usual}
            except Exception as error:  # the other cases are still worth having
                faults.append(f"FAILED: {case.name}: {error!r}")
                print(f"  {faults[-1]}")
                continue
            rows.append(_summary(case, outcomes))
            faults += [f"ANSWERS DIFFER: {case.name}: {peer}" for peer in _dissenters(case, outcomes)]
    print("", *(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")
    print(*faults or ["All answers that were compared agree."], sep="\n")
    print(f"The run took {(time.monotonic() - start) / 60:.1f} minutes.")
    return 1 if faults else 0


def _run(module: str, number: int, peers: list[str], cores: int) -> dict[str, Outcome]:
    """Prints a line for each side."""
    sides = {}
    for peer in (None, *peers):
        side, outcome = peer or OURS, run_side(module, number, peer, cores)
        line = "not installed"
        if outcome:
            sides[side] = outcome
            line = f"{outcome.figure!s:>12}  cpu {outcome.cpu_seconds:8.3f} s"
            line += f"  peak {outcome.peak_megabytes:6,.0f} MB"
            line += f"  {_times(_ratio(outcome, sides[OURS]))} ours" if peer else ""
        print(f"  {cores} core{'s' if cores > 1 else ' '} {side:<22} {line}", flush=True)
    return sides


def _dissenters(case: Case, outcomes: Outcomes) -> set[str]:
    return {
        peer
        for sides in outcomes.values()
        for peer in sides.keys() - {OURS}
        if case.agree and not case.agree(sides[OURS].answer, sides[peer].answer)
    }


def _summary(case: Case, outcomes: Outcomes) -> tuple[str, ...]:
    """A row of the closing table. The peer and the target are those on the fewest cores."""
    cells = dict.fromkeys(HEADINGS, "") | {"Case": case.name}
    for cores, sides in outcomes.items():
        cells["One core" if cores == 1 else "All cores"] = str(sides[OURS].figure)
        cells["Peak"] = f"{sides[OURS].peak_megabytes:,.0f} MB"
        if peer := min(sides.keys() - {OURS}, key=lambda side: sides[side].figure.value, default=None):
            ratio, first = _ratio(sides[peer], sides[OURS]), cores == min(outcomes)
            cells["Ratio" if first else "On all cores"] = _times(ratio)
            if first:
                cells["Fastest peer"] = f"{peer} {sides[peer].figure}"
            if first and case.target:
                cells["Target"] = f"{case.target:g}x, {'met' if ratio >= case.target else 'MISSED'}"
    if len(outcomes) > 1:
        cells["Gain"] = _times(_ratio(outcomes[min(outcomes)][OURS], outcomes[max(outcomes)][OURS]))
    return tuple(cells.values())


def _ratio(slower: Outcome, faster: Outcome) -> float:
    return slower.figure.value / faster.figure.value if faster.figure.value else float("nan")


def _times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f}x"


if __name__ == "__main__":
    sys.exit(main())
