"""Real projects from Debian's source packages, built and tested by their own build systems."""

import os
import shutil
import time
from collections import namedtuple
from pathlib import Path

from host import kept, run

Package = namedtuple("Package", "source folder configure build test")
FLAGS = "-O2 -g"
JOBS = f"-j{len(os.sched_getaffinity(0))}"
AUTOTOOLS = ["./configure"], ["make", JOBS], ["make", JOBS, "check"]
PACKAGES = {
    "libpng": Package("libpng1.6", ".", *AUTOTOOLS),
    "expat": Package("expat", "expat", ["./configure", "--without-docbook"], *AUTOTOOLS[1:]),
    "fmt": Package("fmtlib", ".", ["cmake", "-DFMT_DOC=OFF", "-DCMAKE_BUILD_TYPE=None", "."], ["make", JOBS], ["ctest", JOBS]),
}
SOURCES = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main\n"


def source_folder(name: str) -> Path:
    """The patched sources, with a configure script if they use one. apt gets lists of its own, so this needs no root."""

    def make(path: Path) -> None:
        apt = path.with_name("apt")
        (apt / "lists/partial").mkdir(parents=True)
        (apt / "sources.list").write_text(SOURCES)
        settings = {"Etc::sourcelist": apt / "sources.list", "Etc::sourceparts": "-", "State::lists": apt / "lists", "Cache": apt}
        command = ["apt-get", *(f"-oDir::{key}={value}" for key, value in settings.items())]
        run(*command, "update")
        run(*command, "source", PACKAGES[name].source, cwd=apt)
        (folder,) = (debian.parent for debian in apt.glob("*/debian"))
        for script in folder.glob("tests/*"):  # A patch that adds one cannot make it executable.
            script.chmod(0o755)
        if PACKAGES[name].configure[0] == "./configure":
            run("autoreconf", "--force", "--install", cwd=folder / PACKAGES[name].folder)
        folder.rename(path)

    return kept(f"packages/{name}", make)


def build(name: str, cc: object, cxx: object, scratch: Path) -> tuple[float, float]:
    """The seconds that configuring takes, and then building. The package's own tests must then pass."""
    package, copy = PACKAGES[name], scratch / name
    shutil.copytree(source_folder(name), copy, symlinks=True)
    settings = os.environ | {"CC": str(cc), "CXX": str(cxx), "CFLAGS": FLAGS, "CXXFLAGS": FLAGS, "IRC_CLANG": "clang-22"}
    seconds = []
    for command in (package.configure, package.build, package.test):
        started = time.perf_counter()
        run(*command, cwd=copy / package.folder, env=settings)
        seconds.append(time.perf_counter() - started)
    shutil.rmtree(copy)
    return seconds[0], seconds[1]
