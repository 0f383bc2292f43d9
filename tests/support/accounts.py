"""A shop behind a login, with a session for each conversation."""

import json
import threading
import uuid
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.streams import thermoses

PASSWORD = "correct horse 42"


class GuardedShop:
    """A new login ends the one before, as on sites that allow one device."""

    def __init__(self, expires_after=None):
        self.expires_after = expires_after
        self.tokens, self.sessions, self.answered = [], {}, 0
        self.valid = None
        self._lock = threading.Lock()

    def __call__(self, call):
        with self._lock:
            if urlsplit(call.path).path == "/login":
                return self._log_in(call)
            if self.valid is None or call.headers["Authorization"] != f"Bearer {self.valid}":
                return self.refuse(call)
            if call.path == "/sessions":
                self.sessions[session := str(uuid.uuid4())] = []
                return {"code": 0, "data": {"id": session, "owner": 7}}
            self.sessions[call.json["sessionId"]].append(call.json["question"])
            reply = thermoses(thinking=f"The caller is {self.valid}")
            self.answered += 1
            if self.answered == self.expires_after:
                self.valid = None
            return reply

    def refuse(self, call):
        return call.reply({"message": "Token expired"}, 401)

    def _log_in(self, call):
        if call.json["password"] != PASSWORD:
            return {"code": 500, "msg": "密码错误"}
        self.valid = f"tk{uuid.uuid4().hex}"
        self.tokens.append(self.valid)
        return {"code": 1, "msg": "登录成功", "data": {"token": self.valid, "refreshToken": f"rf{uuid.uuid4().hex}"}}


def paths_of(server):
    return [urlsplit(call.path).path for call in server.requests]


def leaked(secrets, output, but=()):
    """Those that stand on the console or in any file of the working folder."""
    files = [path for path in Path().rglob("*") if path.is_file() and path.name not in but]
    seen = output + "".join(path.read_bytes().decode(errors="replace") for path in files)
    return [secret for secret in secrets if secret in seen or json.dumps(secret)[1:-1] in seen]
