"""python3 -m console.screenshot takes docs/console.png, of a server at work."""

import contextlib
import http.server
import threading
import time

from console.harness import ROOT, Browser, Server

SECONDS_OF_HISTORY = 40


class Webhook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def busy_server():
    webhook = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Webhook)
    threading.Thread(target=webhook.serve_forever, daemon=True).start()
    with contextlib.closing(Server()) as server:
        server.sql((ROOT / "examples/fraud.sql").read_text())
        script = (ROOT / "tests/console/screenshot.sql").read_text()
        script = script.replace("'FOLDER", f"'{server.folder}")
        server.sql(script.replace("'URL", f"'http://127.0.0.1:{webhook.server_port}"))
        yield server


def main():
    with busy_server() as server:
        browser = Browser()
        try:
            browser.emulate(1440, 800, scale=1.5)
            browser.driver.get(server.url)
            time.sleep(SECONDS_OF_HISTORY)
            browser.see(".edge.flows")
            browser.driver.save_screenshot(str(ROOT / "docs/console.png"))
        finally:
            browser.driver.quit()


if __name__ == "__main__":
    main()
