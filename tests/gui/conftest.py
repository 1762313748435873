import gc

import pytest

from inspector.gui import settings
from tests.gui.driver import Driver


@pytest.fixture
def user(qtbot):
    """A shown window, with a reviewer whose name is known."""
    settings.remember("reviewer", "first reviewer")
    gc.disable()  # as in the program, where no worker's thread may destroy a widget
    driver = Driver(qtbot)
    yield driver
    driver.close()
    gc.collect(1)
    gc.enable()
