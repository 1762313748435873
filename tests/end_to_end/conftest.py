from tests.gui.conftest import user  # noqa: F401 (a fixture)
