"""Time Prestruct beside each peer, on one core and then on all, and check that their answers agree."""

import argparse
import platform
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Case, Outcome, run_side
from prestruct_core.parallel import core_count


def main() -> int:
    files = sorted(Path(__file__).parent.glob("*.py"))
    known = [file.stem for file in files if "\ndef cases(" in file.read_text("utf-8")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--case", default="", metavar="TEXT", help="only the cases with this in their name")
    parser.add_argument("--cores", type=int, metavar="N", help="only on this many cores")
    parser.add_argument("--no-peers", action="store_true", help="time Prestruct alone")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(known)}")
    core_counts = [arguments.cores] if arguments.cores else sorted({1, core_count()})
    print(f"{platform.platform()}, Python {platform.python_version()}, {core_count()} cores")
    sound = True
    for name in arguments.names or known:
        module = f"benchmarks.{name}"
        for number, case in enumerate(import_module(module).cases()):
            if arguments.case.lower() in case.name.lower():
                print(f"\n{name}: {case.name}" + (f"\n  {case.note}" if case.note else ""), flush=True)
                try:
                    sound &= _run(module, number, case, core_counts, not arguments.no_peers)
                except Exception as error:  # the other cases are still worth having
                    print(f"  FAILED: {error!r}")
                    sound = False
    return 0 if sound else 1


def _run(module: str, number: int, case: Case, core_counts: list[int], with_peers: bool) -> bool:
    """Print a line for each side and number of cores. Returns whether all answers agree."""
    agreed, on_one_core = True, None
    for cores in core_counts:
        ours = run_side(module, number, None, cores)
        assert ours is not None
        gain = f"{_ratio(on_one_core, ours):.2f}x one core's speed" if on_one_core else ""
        _print_line(cores, "Prestruct", ours, gain)
        on_one_core, ratios = on_one_core or ours, []
        for peer in case.peers if with_peers else ():
            theirs = run_side(module, number, peer, cores)
            if theirs is None:
                print(f"  {peer} is not installed: skipped")
                continue
            ratios.append(_ratio(theirs, ours))
            remark = f"Prestruct is {ratios[-1]:,.1f}x as fast"
            if case.agree:
                agreed &= (same := bool(case.agree(ours.answer, theirs.answer)))
                remark += "; answers agree" if same else "; ANSWERS DIFFER"
            _print_line(cores, peer, theirs, remark)
        if ratios and case.target and cores == 1:
            print(f"  target {case.target:g}x: {'met' if min(ratios) >= case.target else 'MISSED'}")
    return agreed


def _ratio(slower: Outcome, faster: Outcome) -> float:
    return slower.figure.value / faster.figure.value if faster.figure.value else float("nan")


def _print_line(cores: int, side: str, outcome: Outcome, remark: str) -> None:
    figure = f"{outcome.figure.value:.4g} {outcome.figure.unit}"
    costs = f"cpu {outcome.cpu_seconds:8.3f} s  peak {outcome.peak_megabytes:6,.0f} MB"
    print(f"  {cores} core{'s' if cores > 1 else ' '} {side:<22} {figure:>14}  {costs}  {remark}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
