import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Server:
    """The real command, on a port of its own."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "skimreel", "serve", "--port", "0", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        self.port = urlsplit(self.url).port

    def ask(self, path, body=None, method=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            data = None if body is None else json.dumps(body)
            connection.request(
                method or ("POST" if data else "GET"), path, data, {"Content-Type": "application/json"} | headers
            )
            response = connection.getresponse()
            response.data = response.read()
        return response

    def json(self, *arguments):
        return json.loads(self.ask(*arguments).data)

    def finished(self, job):
        while job["state"] in ("running", "stopping"):
            time.sleep(0.05)
            job = self.json(f"/api/jobs/{job['id']}")
        return job

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            assert "Traceback" not in self.process.communicate(timeout=30)[1]


@pytest.fixture
def serve():
    servers = []
    yield lambda *arguments: servers.append(Server(*arguments)) or servers[-1]
    for server in servers:
        server.stop()


@pytest.fixture(scope="module")
def browser():
    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH, or named by CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as launched:
        yield launched


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_page(viewport={"width": 1280, "height": 800}) as opened:
        opened.on("pageerror", lambda error: faults.append(error.stack))
        opened.on("request", lambda each: urlsplit(each.url).hostname == "127.0.0.1" or faults.append(each.url))
        yield opened
    assert not faults
