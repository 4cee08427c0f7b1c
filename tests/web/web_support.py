"""Starting the workbench as a user does, and talking to it."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

ODD_WORDS = ["<script>alert(1)</script>", "<b>bold</b>", "it's", "$(ls)", "-rf", "a&b=c#d", "שלום", "cat", "dog"]


@dataclass
class Workbench:
    address: str
    process: subprocess.Popen

    def visit(self, page, view, **state):
        page.goto("about:blank")
        page.goto(f"{self.address}#{view}?{urlencode(state)}")
        expect(page.locator(f".view-{view} > *").first).to_be_visible()
        return page

    def send(self, method, path, body=None, headers=None):
        """The response's status, headers and body."""
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.address).netloc)) as connection:
            key = {"wordkin-key": self.address.partition("?key=")[2]}
            connection.request(method, path, body, key | (headers or {}))
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def json(self, method, path, body=None):
        status, _, reply = self.send(method, path, body)
        assert status == 200, reply
        return json.loads(reply)

    def post(self, endpoint, **parameters):
        return self.json("POST", f"/api/{endpoint}", json.dumps(parameters))

    def ask(self, endpoint, **parameters):
        """The reply once any jobs are over, as the page gets it: it has a result, an error or a question."""
        while job := (reply := self.post(endpoint, **parameters)).get("job"):
            while job["state"] == "running":
                job = self.json("GET", f"/api/jobs/{job['id']}")
            if job["state"] != "done":
                return job
        return reply


@contextlib.contextmanager
def running_workbench(*arguments, cwd, env=None, start=("-m", "wordkin")):
    command = [sys.executable, *start, "serve", *map(str, arguments), "--no-open", "--port", "0"]
    with tempfile.TemporaryFile("w+") as log:
        options = {"cwd": cwd, "env": os.environ | (env or {}), "stdout": subprocess.PIPE, "stderr": log, "text": True}
        with subprocess.Popen(command, **options) as process:
            try:
                if address := process.stdout.readline().strip():
                    yield Workbench(address, process)
            finally:
                process.terminate()
        log.seek(0)
        said = log.read()
        assert address and "Traceback" not in said, said


def find_browser():
    """None stands for the browser of `playwright install chromium`."""
    return os.environ.get("WORDKIN_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")


def recipe(page, language):
    """The "python" or the "command" that the page says gives the same result."""
    return page.locator(f".recipe [data-language={language}]").inner_text()


def run_recipe(page, start):
    """Run the page's Python as far as the line with this start, and return that line's value."""
    lines = recipe(page, "python").splitlines()
    last = next(number for number, line in enumerate(lines) if line.startswith(start))
    exec("\n".join(lines[:last]), names := {})
    return eval(lines[last], names)
