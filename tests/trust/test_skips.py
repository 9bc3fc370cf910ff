"""The check that keeps a test from being skipped unnoticed."""

import subprocess
import sys

import pytest
from support import check_skips

PYTEST = '<testcase name="a"><skipped message="{}"/></testcase>'
CTEST = '<testcase name="a"><skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/><system-out>{}</system-out></testcase>'


@pytest.mark.parametrize("form", [PYTEST, CTEST], ids=["pytest", "ctest"])
@pytest.mark.parametrize(("reason", "status"), [("this CPU lacks avx512", 0), ("needs chromium", 1)])
def test_only_an_unexpected_reason_fails(form, reason, status, tmp_path):
    (report := tmp_path / "report.xml").write_text(f'<testsuite><testcase name="b"/>{form.format(reason)}</testsuite>')
    result = subprocess.run([sys.executable, check_skips.__file__, report], capture_output=True, text=True)
    assert (result.returncode, reason in result.stderr) == (status, bool(status))


def test_shared_data_may_be_missing_only_as_a_whole():
    reason = 'needs "/src/l1face/../shared/data/lfw"'
    assert check_skips.is_expected(reason, has_shared=False)
    assert not check_skips.is_expected(reason, has_shared=True)
