"""Run the named benchmarks, or all of them, and print each figure beside its target."""

import importlib
import pkgutil
import sys

import benchmarks


def main(names: list[str]) -> int:
    known = sorted(
        m.name.removeprefix("bench_") for m in pkgutil.iter_modules(benchmarks.__path__) if m.name.startswith("bench_")
    )
    if unknown := set(names) - set(known):
        print(f"unknown benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}", file=sys.stderr)
        return 2
    verdicts = []
    for name in names or known:
        print(f"\n{name}", flush=True)
        for row in importlib.import_module(f"benchmarks.bench_{name}").measure():
            print(f"  {row}", flush=True)
            verdicts.append(row.verdict)
    print(f"\n{verdicts.count('met')} met, {verdicts.count('MISSED')} missed, {verdicts.count('skipped')} skipped")
    return 0


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
