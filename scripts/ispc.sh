# shellcheck shell=bash
# Installs a current ISPC, which is the benchmarks' peer on cpu. Source it after toolchain.sh.

# shellcheck source=scripts/debian.sh
source scripts/debian.sh

ispc=${cache:?}/ispc-sid

# Succeeds only if it has installed ISPC just now.
install_current_ispc() {
  [[ ! -x $ispc/bin/ispc && $(uname -sm) == 'Linux x86_64' ]] && unpack_from_debian "$ispc" sid ispc || return 1
  # It needs the C library that came with it.
  local libraries=$ispc/usr/lib/x86_64-linux-gnu
  mkdir -p "$ispc/bin"
  printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
    "$libraries/ld-linux-x86-64.so.2" "$libraries" "$ispc/usr/bin/ispc" >"$ispc/bin/ispc"
  chmod +x "$ispc/bin/ispc"
}
