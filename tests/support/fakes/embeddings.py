"""An OpenAI-compatible embeddings server on loopback, which also reranks.

A vector is a bag of hashed words in which `SYNONYMS` count as one word, so a test can tell a
passage found by meaning from one found by keywords.
"""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYNONYMS = {"automobile": "car", "physician": "doctor", "车": "car"}


class FakeEmbeddings:
    def __init__(self, api_key="embedding-key"):
        self.api_key = api_key
        self.texts = []
        self.dimensions = 256
        # Another salt is another model of the same size.
        self.salt = ""
        self.longest_text = 100_000
        # The model reads no further, and does not say so.
        self.window = 100_000
        self.reranked = []
        # Cleared, it holds up every answer.
        self.awake = threading.Event()
        self.awake.set()
        # A (status, body) to give in place of vectors.
        self.fault = None
        # Statuses that the next requests get, one each, and the Retry-After of any refusal.
        self.refusals = []
        self.retry_after = None
        # A request that holds this word is always over the rate limit.
        self.too_much = None
        self.requests = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, authorization, request):
        self.awake.wait()
        self.requests += 1
        if self.refusals:
            return self.refusals.pop(0), {"error": {"message": "try again later"}}
        if self.too_much and self.too_much in str(request):
            return 429, {"error": {"message": "rate limit reached"}}
        if self.fault:
            return self.fault
        if path not in ("/v1/embeddings", "/v1/rerank"):
            return 404, {"error": {"message": "not found"}}
        if self.api_key and authorization != f"Bearer {self.api_key}":
            return 401, {"error": {"message": "invalid key"}}
        if path == "/v1/rerank":
            return self._rerank(request)
        texts = request["input"]
        if len(texts) > 10 or not all(isinstance(text, str) and text for text in texts):
            return 400, {"error": {"message": "input must be at most 10 strings"}}
        if max(map(len, texts)) > self.longest_text:
            return 413, {"error": {"message": "input is too long"}}
        self.texts += texts
        rows = [{"index": at, "embedding": self._vector(text)} for at, text in enumerate(texts)]
        return 200, {"object": "list", "model": request["model"], "data": rows[::-1]}

    def _rerank(self, request):
        """Prefers the passage that says "because" most often."""
        self.reranked.append(request)
        counts = [text.count("because") for text in request["documents"]]
        rows = [{"index": at, "relevance_score": n / (n + 1)} for at, n in enumerate(counts)]
        rows.sort(key=lambda row: -row["relevance_score"])
        return 200, {"results": rows[: request.get("top_n", 3)]}

    def _vector(self, text):
        vector = [0.0] * self.dimensions
        for word in re.findall(r"[a-z]{3,}|[\u4e00-\u9fff]", text[: self.window].lower()):
            vector[zlib.crc32((SYNONYMS.get(word, word) + self.salt).encode()) % len(vector)] += 1
        return vector


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.fake.answer(self.path, self.headers["Authorization"], request)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status != 200 and self.server.fake.retry_after:
            self.send_header("Retry-After", self.server.fake.retry_after)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass
