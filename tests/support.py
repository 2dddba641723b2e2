"""What many test modules need: the command, and the reference data where it is present."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("MIREX_SIM_TEST_DATA", ROOT.parent / "shared"))
COMMAND = [sys.executable, "-m", "mirex_sim"]

needs_shared = pytest.mark.skipif(
    not (SHARED / "corpus").is_dir(), reason=f"no real music or reference data in {SHARED}"
)


def mirex_sim(*arguments, status=0, env=None, **options):
    """Run the command as a process, and check its exit status."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env={**os.environ, **(env or {})},
        timeout=300,
        **options,
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result
