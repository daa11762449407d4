"""A server and a headless Chromium to drive it, for the tests and the benchmark."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Else Chromium calls home.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
CATALINK = [sys.executable, "-c", "from catalink.cli import main; main()"]


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)


@contextmanager
def serving(*options):
    """Yields the address and the process. It ends by a kill, so that nothing can be saved on the way out."""
    with subprocess.Popen([*CATALINK, "serve", "--port", "0", *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            if not address:
                raise RuntimeError("the server did not start")
            yield address.rstrip("/"), server
        finally:
            server.kill()
