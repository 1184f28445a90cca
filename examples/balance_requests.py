"""Spreads requests over three HTTP servers on loopback, and leaves one that goes bad.

python examples/balance_requests.py
"""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import hannan as hn

SECONDS = {"near": 0.002, "middle": 0.02, "far": 0.03}
TROUBLES = ("turns slow", "hangs", "refuses connections")
TIMEOUT, WORKERS = 1.0, 8


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, seconds: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.seconds, self.stopped = seconds, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def suffer(self, trouble: str) -> None:
        if trouble == "refuses connections":
            self.stop()
        else:
            self.seconds = 0.4 if trouble == "turns slow" else 3600

    def stop(self) -> None:
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        self.server.stopped.wait(self.server.seconds)
        with suppress(OSError):  # the client may have given up
            self.send_response_only(204)
            self.end_headers()


def request(learner: hn.Learner[str], servers: dict[str, Server]) -> str:
    """All that a client needs: ask, then tell or fail."""
    ticket, started = learner.ask(), time.perf_counter()
    connection = HTTPConnection("127.0.0.1", servers[ticket.action].server_port, timeout=TIMEOUT)
    try:
        connection.request("GET", "/")
        connection.getresponse().read()
    except (OSError, HTTPException):
        learner.fail(ticket)
    else:
        learner.tell(ticket, time.perf_counter() - started)
    finally:
        connection.close()
    return ticket.action


def trial(trouble: str) -> tuple[str, list[Counter[str]]]:
    """The favourite goes bad. Returns it, and the requests before, just after, and from then on."""
    learner: hn.Learner[str] = hn.Learner(hn.Experts(list(SECONDS)), feedback="chosen")
    with ExitStack() as stack:
        servers = {name: Server(seconds) for name, seconds in SECONDS.items()}
        for server in servers.values():
            stack.callback(server.stop)
        pool = stack.enter_context(ThreadPoolExecutor(WORKERS))

        def send(count: int) -> Counter[str]:
            return Counter(pool.map(lambda _: request(learner, servers), range(count)))

        before = send(200)
        favourite = before.most_common(1)[0][0]
        servers[favourite].suffer(trouble)
        return favourite, [before, send(100), send(400)]


if __name__ == "__main__":
    for trouble in TROUBLES:
        favourite, phases = trial(trouble)
        before, during, after = (f"{each[favourite] / each.total():.0%}" for each in phases)
        print(
            f"{favourite} had {before} of the requests. It {trouble}, and gets {during} of the "
            f"next 100 and {after} of the 400 after those."
        )
