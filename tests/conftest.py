import os

import pytest

pytest.register_assert_rewrite("tests.desk")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a store and settings of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("INSPECTOR_HOME", str(folder))
    return folder


@pytest.fixture
def desk(tmp_path, monkeypatch):
    from tests.desk import Desk  # it loads the whole program, which most tests do without

    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)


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
