"""Install the last commit as a user would, three ways, and use each installation: ``make install-check``.

Dependencies come as binary wheels, and the installed files must be the same after use as before.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SPOT = "--board Kd8c5h3s2c --pot 100 --stack 100 --oop-range AA,JTs --ip-range QQ --oop-river-bet a --target 0.01"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def environment(folder):
    venv.create(folder, with_pip=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def fingerprint(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def check(source, folder):
    programs = environment(folder / "venv")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--only-binary", ":all:", source)
    package = next((folder / "venv").rglob("site-packages/kibitz"))
    before = fingerprint(package)
    for path in [package, *package.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)

    def kibitz(command):
        cache = {**os.environ, "KIBITZ_CACHE": str(folder / "cache")}
        return json.loads(run(programs / "kibitz", *command.split(), "--json", cwd=folder, env=cache))

    assert abs(kibitz("playtest hearts --games 50 --out report")["heuristics"]["convergence"]["mean"] - 0.538) < 0.005
    assert (folder / "report/charts/heuristics.png").is_file()
    assert kibitz("solve kuhn")["value"] == "-1/18"
    assert abs(kibitz(f"poker postflop {SPOT}")["ev"][0] - 90) < 0.05
    assert fingerprint(package) == before
    print(f"ok: {source}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run("git", "clone", "--quiet", ROOT, scratch / "clone")
        python = environment(scratch / "builder") / "python"
        run(python, "-m", "pip", "install", "--quiet", "build")
        run(python, "-m", "build", "--outdir", scratch / "dist", scratch / "clone")
        sources = [*sorted((scratch / "dist").iterdir()), f"git+{ROOT.as_uri()}"]
        for number, source in enumerate(sources):
            check(source, scratch / str(number))


if __name__ == "__main__":
    sys.exit(main())
