"""The command, threads, Ctrl-C, and the manual's samples."""

import doctest
import json
import os
import runpy
import signal
import subprocess
import sysconfig
import threading
from pathlib import Path

import numpy as np
import pytest

import cyclecast
from cyclecast import Models


def run(words: str) -> subprocess.CompletedProcess[str]:
    command = Path(sysconfig.get_path("scripts")) / "cyclecast"
    return subprocess.run([command, *words.split()], capture_output=True, text=True, check=False)


def test_the_command_is_installed(kernels: Models, tmp_path: Path) -> None:
    words = "explain scale rows=12 vectors=10 --file samples/python/kernel.rs"
    explained = run(f"{words} --json --html {tmp_path / 'page.html'}")
    assert json.loads(explained.stdout)["total"] == 186
    assert f"cyclecast {words}" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert run("--version").stdout == f"cyclecast {cyclecast.__version__}\n"
    assert run("hazards samples/amdgpu/missing_nops.s").returncode == 1
    wrong = run("explane")
    assert (wrong.returncode, "Usage: cyclecast" in wrong.stderr) == (2, True)


@pytest.mark.parametrize("job", ["array", "plan", "call"])
def test_long_work_lets_threads_run_and_ends_on_ctrl_c(models: Models, job: str) -> None:
    jobs = {
        "array": lambda: models.scrambled(np.arange(10**5), 10**7),
        "plan": lambda: cyclecast.plan(models.scrambled, trips=9, vary={"seed": "all"}),
        "call": lambda: models.scrambled(1, 4 * 10**7),
    }
    # The timer needs the GIL to send the signal.
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    # A job in a shell's background starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            jobs[job]()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


def test_the_manual() -> None:
    blocks = Path("docs/python.md").read_text(encoding="utf-8").split("```pycon\n")[1:]
    text = "\n".join(block.split("```")[0] for block in blocks)
    page = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(page)
    assert results.attempted > 10
    assert not results.failed


def test_the_autotuner_times_few_configurations_and_finds_a_good_one() -> None:
    sample = runpy.run_path("samples/python/autotune.py")
    timed = []

    def measure(tile: int, cores: int) -> float:
        timed.append(sample["run_kernel"](tile, cores))
        return timed[-1]

    found = sample["run_kernel"](*sample["tune"](measure))
    best = min(sample["run_kernel"](tile, 8) for tile in range(16, 8193, 16))
    assert len(timed) == 8
    assert found <= 1.01 * best
