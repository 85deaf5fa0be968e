import pytest

from velc.synthesis.learning import INSTALL, has_extra


def pytest_pycollect_makemodule():
    if not has_extra():
        pytest.skip(f"the `learn` extra is not installed: {INSTALL}")
