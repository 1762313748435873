# PyInstaller's recipe, run by packaging/bundle.

import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

ROOT = Path(SPECPATH).parent
NAME = "graph-inspector"

# Qt's wheel also holds GPL-only modules, so only what is listed here is bundled.
QT_MODULES = {"Core", "DBus", "Gui", "OpenGL", "Svg", "WaylandClient", "Widgets", "XcbQpa"}
QT_PLUGINS = (
    *("compose", "ibus", "qsvg", "qjpeg", "qwebp", "qgif", "qtiff", "qoffscreen"),
    *("qxcb.", "qwayland.", "xdg-shell", "adwaita", "bradient", "xdgdesktopportal"),
    *("qwindows", "qcocoa"),
)
# Python's own, and the helpers of Qt that a desktop may lack. Drivers, fonts and D-Bus stay the desktop's.
SYSTEM_LIBRARIES = (
    *("libbz2*", "libcrypto*", "libexpat*", "libffi*", "liblzma*", "libsqlite3*", "libssl*", "libz.*"),
    *("libxcb-*", "libxkbcommon*"),
)
# readline is under the GPL. The Qt modules would come in through qtpy.
EXCLUDED = ["readline", "tkinter", "mypy", "pytest", "setuptools", "pkg_resources", "xlsxwriter"]
EXCLUDED += ["datasets", "matplotlib", "pandas"]  # the tests install them, and pyarrow would draw them in
EXCLUDED += ["dask", "distributed"]  # an optional extra
EXCLUDED += [f"PySide6.Qt{name}" for name in ("DataVisualization", "Network", "OpenGL", "OpenGLWidgets")]


def own_modules():
    """Commands, kinds and pages are loaded by name, which the analysis cannot follow."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("inspector/**/*.py"))
    return [".".join(path.parts) for path in paths if not path.name.startswith("__")]


def is_wanted(name):
    path = Path(name)
    if "PySide6" in path.parts and "plugins" in path.parts:
        return any(word in path.name for word in QT_PLUGINS)
    if (module := qt_module(name)) is not None:
        return module in QT_MODULES
    return "translations" not in path.parts


def qt_module(name):
    stem = Path(name).name.removeprefix("lib").partition(".")[0]
    return stem.removeprefix("Qt6") if stem.startswith("Qt6") else None


analysis = Analysis(
    [ROOT / "inspector" / "__main__.py"],
    pathex=[ROOT],
    hiddenimports=own_modules(),
    excludes=EXCLUDED,
    runtime_hooks=[str(ROOT / "packaging" / "bundle_hook.py")],
    datas=[
        (ROOT / "resources", "inspector/resources"),
        *collect_data_files("font_roboto"),
        *collect_data_files("onnxruntime", includes=["LICENSE", "ThirdPartyNotices.txt"]),
        *copy_metadata(NAME, recursive=True),  # with the libraries' licences
    ],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(SYSTEM_LIBRARIES)
binaries = [entry for entry in analysis.binaries if is_wanted(entry[0])]
datas = [entry for entry in analysis.datas if is_wanted(entry[0])]
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="inspector")
COLLECT(program, binaries, datas, name=NAME)

folder = Path(DISTPATH, NAME)
shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE")
shutil.copyfile(ROOT / "resources" / "icon.svg", folder / f"{NAME}.svg")
shutil.copyfile(ROOT / "packaging" / f"{NAME}.desktop", folder / f"{NAME}.desktop")
