"""The web game's server, which listens on loopback and answers only its own page."""

import json
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from arena.errors import ArenaError
from arena.play.lobby import Lobby
from arena.players import PlayerSpec
from policies.rules import Rules

HOST = "127.0.0.1"
MAX_BODY = 1024
PAGES = {
    "/": ("play", "static/index.html", "text/html"),
    "/game.js": ("play", "static/game.js", "text/javascript"),
    "/game.css": ("play", "static/game.css", "text/css"),
    "/theme.css": ("showing", "templates/theme.css", "text/css"),
}
ACTIONS = ("/options", "/start", "/state", "/move", "/end", "/lessons", "/save")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(opponent: PlayerSpec, rules: Rules, *, seed: int | None = None, port: int = 0) -> None:
    """Print the page's address, and serve it until interrupted.

    Args:
        opponent: The player that the page starts with. It also offers every built-in policy.
        rules: The number of rounds, and the number of signs to start with.
        seed: Fixes the opponents' random draws.
        port: The port on 127.0.0.1; 0 takes any free one.
    """
    with GameServer(Lobby(opponent, rules, seed), port) as server:
        print(f"Play at {server.url} and stop with Ctrl-C.", flush=True)
        server.serve_forever()


class GameServer(ThreadingHTTPServer):
    """Serves a lobby's games at `url`. Port 0 takes any free one."""

    def __init__(self, lobby: Lobby, port: int = 0) -> None:
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise ArenaError(f"port {port}: {error.strerror}; choose another --port") from None
        self.lobby = lobby
        self.lock = threading.Lock()
        self.url = f"http://{HOST}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: GameServer
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # A closed tab.
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if self._admit(path in PAGES):
            folder, name, kind = PAGES[path]
            self._send(HTTPStatus.OK, (files("arena") / folder / name).read_bytes(), kind)

    def do_POST(self) -> None:
        if not self._admit(self.path in ACTIONS):
            return
        try:
            request = self._request()
            with self.server.lock:
                answer = getattr(self.server.lobby, self.path[1:])(request)
        except ArenaError as error:
            self._send_json(HTTPStatus.BAD_REQUEST, {"error": str(error)})
        else:
            self._send_json(HTTPStatus.OK, answer)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""

    def _admit(self, exists: bool) -> bool:
        """Refuse other sites: by Origin, and by Host if they point a name of theirs at us."""
        port, host = self.server.server_port, self.headers.get("Host")
        own = host in (f"{HOST}:{port}", f"localhost:{port}")
        if not own or self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            self._send_json(HTTPStatus.FORBIDDEN, {"error": f"open {self.server.url} to play"})
        elif not exists:
            self._send_json(HTTPStatus.NOT_FOUND, {"error": "there is no such page"})
        else:
            return True
        return False

    def _request(self) -> dict[str, Any]:
        # Another site's form cannot send this content type.
        with suppress(ValueError, RecursionError):
            length = int(self.headers.get("Content-Length", ""))
            if 0 < length <= MAX_BODY and self.headers.get_content_type() == "application/json":
                request = json.loads(self.rfile.read(length))
                if isinstance(request, dict):
                    return request
        raise ArenaError(f"send an object as application/json, within {MAX_BODY} bytes")

    def _send_json(self, status: HTTPStatus, answer: dict[str, Any]) -> None:
        self._send(status, json.dumps(answer).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        sized = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (HEADERS | sized).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
