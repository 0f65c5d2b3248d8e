"""Stands in for Slack: runs a command with POLDRIFT_WEBHOOK set, and prints what it posts.

Usage: python3 webhook.py COMMAND...
"""

import http.server
import json
import os
import subprocess
import sys
import threading


class Webhook(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        post = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        print("The webhook received:", json.dumps(post, indent=2, ensure_ascii=False), flush=True)
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Prints no access log."""


server = http.server.HTTPServer(("127.0.0.1", 0), Webhook)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"
sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, "POLDRIFT_WEBHOOK": url}, check=False).returncode)
