"""Check the Binder environment from inside: pip check, then lesson 0 and an upload on its server.

The image has no browser, so this sends the server the messages that a browser would.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import websocket
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.base import serialize_binary_message
from lesson_files import ROOT, read

PATIENCE = 300  # seconds
ROWS = 400_000  # about 17 MB, which a server without the course's settings would drop


@contextmanager
def running_kernel() -> Iterator[websocket.WebSocket]:
    """Start JupyterLab with the environment's own settings, and connect to a kernel of it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command = [sys.executable, "-m", "jupyterlab", *options, "--port-retries=0"]
    server = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"JUPYTER_TOKEN": token})
    try:
        deadline = time.monotonic() + PATIENCE
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit("JupyterLab did not start.")
            time.sleep(0.2)
        with closing(HTTPConnection("127.0.0.1", port, PATIENCE)) as http:
            http.request("POST", f"/api/kernels?token={token}", "{}")
            kernel = json.load(http.getresponse())["id"]
        url = f"ws://127.0.0.1:{port}/api/kernels/{kernel}/channels?token={token}"
        connection = websocket.create_connection(url, PATIENCE, http_no_proxy=["127.0.0.1"])
        with closing(connection):
            yield connection
    finally:
        server.terminate()
        server.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def ask(kernel: websocket.WebSocket, kind: str, content: dict, *buffers: bytes) -> str:
    """Send a message, wait until the kernel has dealt with it, and return what it printed."""
    message = Session().msg(kind, content) | {"channel": "shell", "buffers": list(buffers)}
    kernel.send_binary(serialize_binary_message(message))
    printed = ""
    while True:
        reply = kernel.recv()
        if not reply:
            sys.exit("The server closed the connection.")
        if isinstance(reply, bytes):  # a widget's picture
            continue
        answer = json.loads(reply)
        if answer["parent_header"].get("msg_id") != message["msg_id"]:
            continue
        if answer["msg_type"] == "error":
            sys.exit("\n".join(answer["content"]["traceback"]))
        if answer["msg_type"] == "stream" and answer["content"]["name"] == "stdout":
            printed += answer["content"]["text"]
        if answer["content"].get("execution_state") == "idle":
            return printed.strip()


def execute(kernel: websocket.WebSocket, code: str) -> str:
    return ask(kernel, "execute_request", {"code": code, "silent": False})


def upload(kernel: websocket.WebSocket, content: bytes) -> str:
    """Upload a file with a new picker's button. Returns the name and rows that the picker reads."""
    execute(kernel, "from qorc_helpers.widgets import FilePicker; picker = FilePicker()")
    button = execute(kernel, "print(picker.upload.model_id)")
    file = {"name": "mine.csv", "type": "text/csv", "size": len(content), "last_modified": 0}
    where = ["value", 0, "content"]  # the file's bytes travel beside the JSON
    data = {"method": "update", "state": {"value": [file]}, "buffer_paths": [where]}
    ask(kernel, "comm_msg", {"comm_id": button, "data": data}, content)
    return execute(kernel, "print(picker.read().name, len(picker.series()))")


def main() -> None:
    if subprocess.call([sys.executable, "-m", "pip", "check"]):
        sys.exit("pip check failed.")
    with running_kernel() as kernel:
        for cell in read(ROOT / "notebooks/00_start.ipynb").cells:
            if cell.cell_type == "code":
                execute(kernel, cell.source)
        rows = [f"{row % 97 / 97:.18f},{row % 89 / 89:.18f}" for row in range(ROWS)]
        found = upload(kernel, "\n".join(["x,y", *rows]).encode())
    if found != f"mine.csv {ROWS}":
        sys.exit(f"After the upload, the picker has this name and these rows: {found}")
    print("pip check, lesson 0 and the upload passed.")


if __name__ == "__main__":
    main()
