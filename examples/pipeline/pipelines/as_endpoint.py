"""Start it with `python as_endpoint.py 8096`, then pass --pipeline http://127.0.0.1:8096"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from grep_qa import answer_query


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(answer_query(request["query"], request["mode"], request["repo_path"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
