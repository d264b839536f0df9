"""A loopback file server that can simulate network failures."""

import ssl
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve_files(files, certificate=None):
    """Serve `files` (name to bytes) and yield the base URL.

    A path prefix selects a failure mode: /cut/name, /hang/name, /stall/name or /slow/name.
    `certificate` is a file with a certificate and its key, for HTTPS.
    """
    shutdown_event = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            failure_mode, _, name = self.path.strip("/").rpartition("/")
            if failure_mode == "hang":
                shutdown_event.wait()
                return
            if name not in files:
                self.send_error(404)
                return
            content, midpoint = files[name], len(files[name]) // 2
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:midpoint])
            if failure_mode == "stall":
                shutdown_event.wait()
            elif failure_mode != "cut":
                time.sleep(0.5 if failure_mode == "slow" else 0)
                self.wfile.write(content[midpoint:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            ssl_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            ssl_context.load_cert_chain(certificate)
            server.socket = ssl_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            shutdown_event.set()
            server.shutdown()
