"""The server against its own description, and over a long life."""

import contextlib
import itertools
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from server import Server

pytestmark = pytest.mark.integration

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_fault(l1face_sface, index, pictures, tmp_path):
    with Server(l1face_sface, pictures, pictures / "speech.mkv", "--index", index) as server:
        server.settle()
        server.call("PUT", "/v1/subjects/u1/name", {"name": "Ada"})
        command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "samples/server/openapi.yaml"]
        command += ["--url", server.origin, "--header", f"x-api-key: {server.token}", "--checks", CHECKS]
        command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "20", "--seed", "1"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        assert int(re.search(r"(\d+) generated", result.stdout)[1]) > 1000


def test_memory_is_flat_over_100_000_requests(served):
    def resident_bytes():
        return 1024 * int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{served.process.pid}/status").read_text())[1])

    paths = ["/v1/status", "/v1/subjects?kind=strangers", "/v1/subjects/u1/faces", "/v1/faces/1/picture", "/v1/search"]
    paths += ["/v1/questions", "/v1/visits", "/v1/files/1/boxes", "/v1/subjects/p9", "/health"]

    def ask(count):
        for _ in range(count // 100):
            with contextlib.closing(served.connect()) as connection:
                for path in itertools.islice(itertools.cycle(paths), 100):
                    connection.request("GET", path, headers={"x-api-key": served.token})
                    answer = connection.getresponse()
                    assert answer.read() and answer.status in (200, 404)

    ask(5_000)
    before = resident_bytes()
    ask(100_000)
    assert resident_bytes() - before < 1 << 20  # Ten bytes a request.
