"""Builds programs as web pages, and runs them in Chromium. Takes the build folder, then unittest's options."""

import contextlib
import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import browser

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(sys.argv[1]).resolve()


def run(*command):
    result = subprocess.run(command, check=False, capture_output=True)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{(result.stdout + result.stderr).decode(errors='replace')}")
    return result.stdout


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="café pages ")))
        cls.address = cls.enterClassContext(browser.serve(cls.folder))
        cls.browser = cls.enterClassContext(browser.chromium())

    @classmethod
    def build(cls, *arguments, page="index.html"):
        run(BUILD / "bin/weft++", "--weft-web", "-Wall", "-Wextra", "-Werror", *arguments, "-o", cls.folder / page)

    def open(self, script="", page="index.html"):
        return browser.run_program(self.browser, f"{self.address}/{page}", script)

    def assert_passes(self, script="", page="index.html"):
        status, output, errors = self.open(script, page)
        self.assertEqual((status, errors), (0, ""))
        return output

    def assert_fails(self, script, expected_status, text):
        status, _, errors = self.open(script)
        self.assertIn(text, errors)
        self.assertEqual(status, expected_status)


class Saxpy(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build("-O2", ROOT / "examples/saxpy.cpp")

    def test_runs(self):
        self.assertIn("webgpu", self.assert_passes())

    def test_is_small(self):
        sizes = {file.name: len(gzip.compress(file.read_bytes())) for file in self.folder.iterdir()}
        print(f"compressed bytes: {sizes}")
        self.assertEqual(sorted(sizes), ["index.html", "index.js", "index.wasm"])
        self.assertLess(sum(sizes.values()), 500_000)

    def test_refuses_what_a_page_lacks(self):
        for option, text in (("--weft-targets=cpu", "no target but webgpu"), ("-pthread", "has one thread")):
            with self.assertRaisesRegex(AssertionError, text):
                self.build(option, ROOT / "examples/saxpy.cpp", page="refused.html")

    def test_says_that_webgpu_is_missing(self):
        self.assert_fails("delete Navigator.prototype.gpu", 134, "this browser has no WebGPU")
        self.assert_fails("navigator.gpu.requestAdapter = async () => null", 134, "has no GPU that it may use")

    def test_says_what_webassembly_lacks(self):
        self.assert_fails("delete WebAssembly.Suspending", 1, "JSPI")
        self.assert_fails("WebAssembly.validate = () => false", 1, "Memory64")

    def test_says_that_a_file_must_be_served(self):
        _, _, errors = browser.run_program(self.browser, (self.folder / "index.html").as_uri())
        self.assertIn("only from a web server", errors)


class Runtime(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build("-O1", HERE / "programs/runtime.cpp")

    @staticmethod
    def ending(name):
        return f"globalThis.Module = {{arguments: ['{name}']}};"

    def test_runs_and_prints(self):
        printed = "before main: 7\nkernel <b>0</b> né 1.50 -5000000000\nafter main: 7\n"
        self.assertEqual(self.assert_passes(), printed)

    def test_waits_during_exit(self):
        self.assertEqual(self.open(self.ending("exit")), (3, "before main: 7\nafter main: 8\n", ""))

    def test_shows_what_went_wrong(self):
        self.assert_fails(self.ending("throw"), 134, "nobody catches this")
        self.assert_fails(self.ending("abort"), 134, "Abort")
        self.assert_fails(self.ending("overflow"), 134, "The program crashed")
        self.assert_fails(self.ending("unseen"), 1, "i != 0")

    def test_loses_the_device(self):
        destroy_on_request = """
            const {requestDevice} = GPUAdapter.prototype;
            GPUAdapter.prototype.requestDevice = async function(options) {
              return globalThis.latestDevice = await requestDevice.call(this, options);
            };
            Module.print = (line) => line == 'destroy the device' && latestDevice.destroy();"""
        self.assert_passes(self.ending("lose") + destroy_on_request)


class Language(PageTest):
    def test_agrees_with_the_host(self):
        for level in ("-g", "-O2"):
            self.build(level, HERE / "programs/language.cpp")
            self.assert_passes()


class Library(PageTest):
    def test_agrees_with_the_host(self):
        self.build("-O2", HERE / "programs/library.cpp")
        self.assert_passes()
        self.assert_passes("""
            const {has} = GPUSupportedFeatures.prototype;
            GPUSupportedFeatures.prototype.has = function(name) {
              return name != 'subgroups' && has.call(this, name);
            };""")


class Files(PageTest):
    PROJECT = HERE / "programs/project"

    def test_in_one_command(self):
        self.build("-O2", "-c", "-xc", self.PROJECT / "offset.c", page="offset.o")
        self.build("-O2", self.PROJECT / "main.cpp", self.PROJECT / "spring.cpp", self.folder / "offset.o")
        self.assert_passes()

    def test_with_a_precompiled_header(self):
        self.build("-O2", "-x", "c++-header", ROOT / "include/weft/weft.hpp", page="weft.pch")
        self.build("-O2", "-include-pch", self.folder / "weft.pch", ROOT / "examples/saxpy.cpp")
        self.assert_passes()

    def test_with_cmake_and_an_installed_weft(self):
        prefix, out = self.folder / "weft", self.folder / "out"
        run("cmake", "--install", BUILD, "--prefix", prefix)
        run("cmake", "-S", self.PROJECT, "-B", out, "-GNinja", "--toolchain", prefix / "lib/cmake/Weft/WeftWeb.cmake")
        run("cmake", "--build", out)
        self.assert_passes(page="out/app.html")


class Cuda(PageTest):
    def test_runs_unchanged(self):
        self.build("-O2", HERE / "programs/reverse.cu")
        self.assertEqual(self.assert_passes(), "63 0 no error\n")


class Guide(PageTest):
    def test_animates_a_canvas(self):
        sample = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/guides/web.md").read_text(), re.DOTALL)[1]
        (self.folder / "stripes.cpp").write_text(sample)
        (self.folder / "page.html").write_text("<canvas></canvas>{{{ SCRIPT }}}")
        self.build("-O2", self.folder / "stripes.cpp", "--shell-file", self.folder / "page.html", "-sSINGLE_FILE")
        page = self.enterContext(contextlib.closing(self.browser.new_page()))
        page.goto((self.folder / "index.html").as_uri())
        page.wait_for_function("""() => {
            const [red, , , , next] = document.querySelector('canvas').getContext('2d').getImageData(0, 0, 2, 1).data;
            return red > 3 && next == red + 1;
        }""")


class Demo(PageTest):
    WIDTH, HEIGHT, SAMPLES = 160, 90, 12

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        web = ROOT / "examples/path_tracer/web"
        cls.build("-O2", web / "main.cpp", "--shell-file", web / "page.html", "--js-library", web / "page.js")
        run(BUILD / "bin/weft++", "-O2", f"-I{ROOT}", HERE / "host_picture.cpp", "-o", cls.folder / "host")

    def share_like_host(self, picture, turn=0, zoom=1):
        """Both sides draw the same random numbers, but rounding now and then sends a path elsewhere."""
        host = run(self.folder / "host", *map(str, (self.WIDTH, self.HEIGHT, self.SAMPLES, turn, zoom)))
        return sum(abs(own - other) <= 1 for own, other in zip(picture, host, strict=True)) / len(host)

    def refined_picture(self, page, move):
        page.evaluate("globalThis.shownSamples = []")
        move()
        page.wait_for_function(f"shownSamples.at(-1) == {self.SAMPLES} && canvas.width == {self.WIDTH}")
        return page.evaluate("[...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]")

    def test_refines_and_follows_the_camera(self):
        page = self.enterContext(contextlib.closing(self.browser.new_page()))
        page.set_default_timeout(120_000)
        page.add_init_script("""
            globalThis.shownSamples = [];
            new MutationObserver(() => shownSamples.push(+document.querySelector('canvas').dataset.samples))
                .observe(document, {subtree: true, attributeFilter: ['data-samples']});""")
        query = f"width={self.WIDTH}&height={self.HEIGHT}&samples={self.SAMPLES}"
        first = self.refined_picture(page, lambda: page.goto(f"{self.address}/?{query}"))
        self.assertEqual(page.evaluate("shownSamples[0]"), 1)
        self.assertGreater(self.share_like_host(first), 0.99)

        def drag():
            page.mouse.move(500, 300)
            page.mouse.down()
            page.mouse.move(400, 300)
            page.mouse.up()

        turned = self.refined_picture(page, drag)
        self.assertGreater(self.share_like_host(turned, turn=0.5), 0.99)
        self.assertLess(self.share_like_host(turned), 0.6)
        nearer = self.refined_picture(page, lambda: page.keyboard.press("+"))
        self.assertGreater(self.share_like_host(nearer, turn=0.5, zoom=0.9), 0.99)

    def test_says_that_webgpu_is_missing(self):
        page = self.enterContext(contextlib.closing(self.browser.new_page()))
        page.add_init_script("delete Navigator.prototype.gpu")
        page.goto(self.address)
        self.assertIn("this browser has no WebGPU", page.locator("#problem:visible").inner_text())


if __name__ == "__main__":
    browser.skip_unless_full()
    if not shutil.which(os.environ.get("WEFT_EMSCRIPTEN") or "em++"):
        browser.skip("Emscripten is not installed")
    browser.require_tools()
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
