"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest

WINDOW = {"width": 1400, "height": 1000}


@contextmanager
def chromium():
    """While it is open, this thread has a running event loop."""
    if not (program := shutil.which("chromium")):
        pytest.skip("Needs Chromium on the PATH, as `chromium`.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name but loopback's resolves, so that neither the browser nor a page can reach out.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=program, args=[only_loopback, "--disable-quic"])
        yield browser
        browser.close()
