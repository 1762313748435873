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
    parser.addoption("--quick", action="store_true", help="Two seeds of each seeded test, and no slow test.")


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        seed = getattr(item, "callspec", None) and item.callspec.params.get("seed")
        is_slow = item.get_closest_marker("slow") or "real_data" in item.nodeid
        return not is_slow and not (isinstance(seed, int) and seed > 1)

    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
