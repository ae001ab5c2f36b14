# shellcheck shell=bash
# Installs what building and testing web pages needs. Source it after toolchain.sh.

emscripten=${cache:?}/emscripten
playwright=$cache/playwright

# Exports the Emscripten for weft++, unless the user has chosen one.
find_emscripten() {
  [[ -z ${WEFT_EMSCRIPTEN-} ]] || return 0
  if [[ -x $emscripten/bin/em++ ]] || install_from_conda "$emscripten" emscripten=4.0.9; then
    export WEFT_EMSCRIPTEN=$emscripten/bin/em++
  else
    WEFT_EMSCRIPTEN=$(command -v em++) && export WEFT_EMSCRIPTEN
  fi
}

# A test that lacks one of these shows as skipped.
prepare_browser_tests() {
  install_packages browser
  find_emscripten || echo "Emscripten is missing, and micromamba is missing or cannot install it." >&2
  if ! "$playwright/bin/python" -c 'import playwright' 2>/dev/null; then
    python3 -m venv --clear "$playwright" && "$playwright/bin/pip" install --quiet 'playwright==1.*' || return 0
  fi
  export WEFT_PLAYWRIGHT_PYTHON=$playwright/bin/python
}

# Takes the build folder, then the port.
serve_web_demo() {
  local page=examples/path_tracer/web folder=$1/web
  find_emscripten || true # weft++ says what is missing.
  mkdir -p "$folder"
  echo "Building the page. The first time, Emscripten takes a few minutes to compile its libraries."
  "$1/bin/weft++" --weft-web -O2 $page/main.cpp --shell-file $page/page.html --js-library $page/page.js \
    -o "$folder/index.html"
  exec python3 scripts/serve.py "$folder" "$2"
}
