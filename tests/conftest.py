import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a store and settings of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("INSPECTOR_HOME", str(folder))
    return folder


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="The first case of each test that is not slow.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        firsts = {}
        for item in items:
            if not item.get_closest_marker("slow") and "real_data" not in item.nodeid:
                firsts.setdefault((item.path, item.originalname), item)
        quick = set(firsts.values())
        config.hook.pytest_deselected(items=[item for item in items if item not in quick])
        items[:] = firsts.values()
