"""Finds and installs the programs that the tests need. Imports only the standard library."""

from __future__ import annotations

import os
import platform
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from .environment import run

CHROMIUM_SETTING = "PYRT_CHROMIUM"
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Chromium's engine without its windows, which cost two seconds for each new visitor.
SHELLS = ("chromium-headless-shell", "chrome-headless-shell")


def _first(names: tuple[str, ...]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def chromium(names: tuple[str, ...] = (*CHROMIUMS, *SHELLS)) -> str | None:
    """The browser named by PYRT_CHROMIUM, or else the first of these on PATH."""
    if chosen := os.environ.get(CHROMIUM_SETTING):
        if not (found := shutil.which(chosen)):
            raise SystemExit(f"{CHROMIUM_SETTING} is {chosen}, which is not a program.")
        return found
    return _first(names)


def headless_shell() -> str | None:
    return chromium(SHELLS)


def firefox() -> list[str] | None:
    """The command that opens a page, if the machine has this browser."""
    program = _first(("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"))
    return [program, "--headless", "--no-remote", "--profile", "."] if program else None


def webkit() -> list[str] | None:
    """Likewise for WebKitGTK's own small browser, which needs a display."""
    program = next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"), None)
    if not program or not shutil.which("xvfb-run") or not shutil.which("xauth"):
        return None
    return ["xvfb-run", "--auto-servernum", str(program)]


def has_lavapipe() -> bool:
    """Mesa's Vulkan driver, which gives WebGPU an adapter on a machine with no GPU."""
    return any(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))


def glslang() -> str | None:
    """Khronos's compiler, which takes HLSL too."""
    return shutil.which("glslangValidator")


# How to find each, and the Debian packages that give it.
PACKAGES: dict[Callable[[], object], tuple[str, ...]] = {
    headless_shell: ("chromium-headless-shell",),
    firefox: ("firefox-esr",),
    webkit: ("webkit2gtk-driver", "xvfb", "xauth"),
    has_lavapipe: ("mesa-vulkan-drivers",),
    glslang: ("glslang-tools",),
}


def install_missing() -> None:
    """Does nothing unless this is root on Debian."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return
    names = [name for find, names in PACKAGES.items() if not find() for name in names]
    if names and platform.freedesktop_os_release()["ID"] == "debian":
        print(f"Installing Debian's {', '.join(names)}, which the tests need", flush=True)
        run("apt-get", "update", "-qq")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qq", "-y", *names)
