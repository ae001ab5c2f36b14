"""Opens pages of a folder in headless Chromium, whose WebGPU runs in software."""

import contextlib
import functools
import http.server
import importlib.util
import os
import shutil
import sys
import threading

SKIPPED = 77
WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--disable-gpu-watchdog"]


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def skip_unless_full():
    if not os.environ.get("WEFT_FULL_TESTS"):
        skip("only ./dev test --full starts a browser")


def require_tools():
    """Skips without them. If this Python lacks Playwright, starts the script again in the one that ./dev names."""
    if not shutil.which("chromium"):
        skip("Chromium is not installed")
    if not importlib.util.find_spec("playwright"):
        python = os.environ.pop("WEFT_PLAYWRIGHT_PYTHON", None) or skip("Playwright is not installed")
        os.execv(python, [python, "-B", *sys.argv])


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(folder):
    """Yields the folder's address."""
    handler = functools.partial(QuietHandler, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=shutil.which("chromium"), args=WEBGPU)
        with contextlib.closing(launched) as browser:
            yield browser


def run_program(browser, address, script="", seconds=240):
    """Opens a program's default page after `script`, and returns its status, output and errors once it has ended."""
    with contextlib.closing(browser.new_page()) as page:
        page.add_init_script(script)
        page.goto(address)
        page.wait_for_selector("body[data-status]", state="attached", timeout=seconds * 1000)
        output, errors = ("".join(page.locator(f"#output .{kind}").all_text_contents()) for kind in ("output", "error"))
        return int(page.get_attribute("body", "data-status")), output, errors
