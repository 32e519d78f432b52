"""The kernel cache, across processes, in a copy of the package that holds two tiny kernels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import onlooker.jit

KERNEL = "from onlooker.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
SCRIPT = """
from onlooker.jit import on_compile
from onlooker.outer import outer
with on_compile(lambda: print("compiling")):
    print(outer())
"""


def test_a_kernel_compiles_once_and_again_when_what_it_calls_has_changed(tmp_path):
    package = tmp_path / "onlooker"
    package.mkdir()
    shutil.copy(onlooker.jit.__file__, package)
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(
        KERNEL.format("from onlooker.inner import inner", "outer", "inner()")
    )

    def run(value):
        Path(package / "inner.py").write_text(KERNEL.format("", "inner", value))
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    assert [run(1), run(1), run(2)] == [["compiling", "1"], ["1"], ["compiling", "2"]]
    assert not (package / "__pycache__").exists()
