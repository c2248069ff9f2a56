from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from facetry.client import Client, Unreachable
from facetry.example import REVIEWS
from tests.deployments.processes import free_port


@pytest.fixture
def lossy_proxy(embedded_service):
    """Passes every request on, but loses the answer to the first POST and calls the second busy."""
    faults = ["busy", "lost"]

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kept = {k: v for k, v in self.headers.items() if k.lower() != "host"}
            answer = embedded_service.http.request(
                self.command, self.path, content=body, headers=kept
            )
            fault = faults.pop() if faults and self.command == "POST" else None
            if fault != "lost":
                self.send_response(503 if fault else answer.status_code)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    assert not faults


def test_a_repeated_upload_makes_one_corpus(lossy_proxy):
    with Client(lossy_proxy) as client:
        assert client.upload(REVIEWS, name="once").n_documents == 400
        assert [corpus.name for corpus in client.corpora()].count("once") == 1


def test_a_silent_address_is_named():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(Unreachable, match=url):
        Client(url, retries=1).corpora()
