"""Serves a folder to this machine alone, at the given port, or at any free one if that is taken."""

import contextlib
import functools
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


def main() -> None:
    handler = functools.partial(SimpleHTTPRequestHandler, directory=sys.argv[1])
    try:
        server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), handler)
    except OSError:
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    print(f"Open http://127.0.0.1:{server.server_port}/ in Chrome or Edge. Ctrl-C stops the server.", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
