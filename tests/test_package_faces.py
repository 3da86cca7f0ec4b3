"""The contract that keeps each package out of the others' private parts, on a small package made for it."""

import subprocess
import sys
from pathlib import Path

import pytest

from tools.package_faces import violations

FILES = {
    "__init__.py": "",
    "_core/__init__.py": "",
    "_core/files.py": "_MARKS = ()",
    "low/__init__.py": "",
    "low/internal.py": "from ._thing import Thing",
    "low/_thing.py": "class Thing:\n    _field: int\n    def _method(self):\n        self._stored = 1",
    "high/__init__.py": "",
}
SETTINGS = """
[tool.importlinter]
root_package = "shop"
contract_types = ["package_faces: tools.package_faces.PackageFaces"]

[[tool.importlinter.contracts]]
name = "Faces"
type = "package_faces"
container = "shop"
open_packages = ["_core"]
"""


@pytest.fixture
def shop(tmp_path):
    def write(code, name="high/user.py"):
        for path, text in {**FILES, name: code}.items():
            (tmp_path / "shop" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "shop" / path).write_text(text)
        return tmp_path / "shop"

    return write


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import shop.low._thing", "imports shop.low._thing"),
        ("from shop.low import _thing as thing", "imports shop.low._thing"),
        ("from shop.low._thing import Thing", "imports shop.low._thing.Thing"),
        ("from ..low._thing import Thing", "imports shop.low._thing.Thing"),
        ("def late(): from shop.low.internal import _helper", "imports shop.low.internal._helper"),
        ("from shop._core.files import _MARKS", "imports shop._core.files._MARKS"),
        ("from shop._core import _hidden", "imports shop._core._hidden"),
        ("from shop._other import plain", "imports shop._other.plain"),
        ("files._MARKS", "uses ._MARKS, which belongs to _core"),
        ("thing._method()", "uses ._method, which belongs to low"),
        ("thing._stored = 2", "uses ._stored, which belongs to low"),
        ("getattr(thing, '_stored', None)", "uses ._stored, which belongs to low"),
        ("replace(thing, _field=1)", "uses ._field, which belongs to low"),
        ("def local(thing): _field = thing._field", "uses ._field, which belongs to low"),
    ],
)
@pytest.mark.parametrize("name", ["high/user.py", "high/__init__.pyi"])
def test_what_is_private_to_another_package_is_refused(shop, code, message, name):
    assert violations(shop(f"\n{code}", name), ["_core"]) == [(f"shop/{name}", 2, message)]


@pytest.mark.parametrize(
    "code",
    [
        "from shop.low.internal import Thing",
        "from shop._core.files import read_text",
        "from shop import __version__",
        "from shop.high._own import _helper",
        "from ._own import _helper",
        "from os import _exit",
        "row._replace(a=1)",
        "class Own:\n    _field = 1\nOwn()._field",
    ],
)
def test_plain_names_and_a_packages_own_are_allowed(shop, code):
    assert violations(shop(code), ["_core"]) == []


@pytest.mark.parametrize(("code", "status"), [("import shop._core.files", 0), ("thing._field", 1)])
def test_the_linter_runs_it(shop, tmp_path, monkeypatch, code, status):
    shop(code)
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    command = [sys.executable, "-c", "from importlinter.cli import lint_imports_command as main; main()"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (run.returncode, "shop/high/user.py:1: uses ._field" in run.stdout) == (status, bool(status)), run.stderr
