"""Commands in a pipeline, and under a limit on memory."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_the_report_is_written_although_nobody_reads_the_output(tmp_path, flags):
    command = [sys.executable, "-m", "kibitz", "poker", "bluff", "--out", tmp_path / "chart.json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
    assert (tmp_path / "chart.json").is_file()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on virtual memory")
def test_under_a_memory_cap_the_page_is_written_without_charts(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    script = 'ulimit -v 2000000; exec "$0" -m kibitz poker bluff --out report'
    run = subprocess.run(["sh", "-c", script, sys.executable], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "cannot be drawn" in run.stderr
    assert "charts could not be included" in (tmp_path / "report/report.html").read_text(encoding="utf-8")
