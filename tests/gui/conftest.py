import pytest

from inspector.gui import settings
from tests.gui.driver import Driver


@pytest.fixture
def user(qtbot):
    """A shown window, with a reviewer whose name is known."""
    settings.remember("reviewer", "first reviewer")
    driver = Driver(qtbot)
    yield driver
    driver.close()
