"""The CI recipes of docs/gate.md, run in a scratch repository against a mock of GitHub's comments."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from evalstats.cli.main import main

ROOT = Path(__file__).parents[2]
RECIPES = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs" / "gate.md").read_text("utf-8"), re.S | re.M)
GITHUB, GITLAB = map(yaml.safe_load, RECIPES)
# The candidate is wrong on this many of 400 rows, and the baseline on none.
PREDICT = """
import os
print("id,truth,prediction")
for row in range(400):
    print(f"{row},{row % 2},{(row + (row < int(os.environ['WRONG']))) % 2}")
"""
WRONG = {"pass": 0, "inconclusive": 4, "fail": 80}


class Comments(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.server.comments, "/repos/team/model/issues/7/comments?per_page=100")

    def do_POST(self):
        self.server.comments.append({"id": len(self.server.comments), "user": {"type": "Bot"}, **self.sent()})
        self.answer({}, "/repos/team/model/issues/7/comments")

    def do_PATCH(self):
        number = int(self.path.rpartition("/")[2])
        self.server.comments[number] |= self.sent()
        self.answer({}, f"/repos/team/model/issues/comments/{number}")

    def sent(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, body, path):
        self.send_response(200 if (self.path, self.headers["Authorization"]) == (path, "Bearer made-up") else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = [{"id": 0, "user": {"type": "User"}, "body": "<!-- evalstats gate --> was quoted here"}]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def shell(tmp_path, monkeypatch, program):
    """Runs a script in the clone of a repository, whose change has loosened the gate for itself."""
    for name in ("git", "curl", "jq"):
        program(name)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
        "GITHUB_BASE_REF": "main",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "GITHUB_REPOSITORY": "team/model",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def run(script, **variables):
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        return subprocess.run(command, env=environment | variables, capture_output=True, check=False).returncode

    (tmp_path / "origin").mkdir()
    monkeypatch.chdir(tmp_path / "origin")
    Path("predict.py").write_text(PREDICT)
    assert run("python predict.py | tee baseline.csv > candidate.csv", WRONG="0") == 0
    flags = "--baseline baseline --candidate candidate --margin 0.01 --save-config evalstats.toml"
    assert main(["gate", "baseline.csv", "candidate.csv", *flags.split()]) == 0
    commit = "git -c user.name=test -c user.email=test@example.org commit -m start"
    assert run(f"rm candidate.csv; git init -b main; git add .; {commit}; git clone . ../clone") == 0
    monkeypatch.chdir(tmp_path / "clone")
    Path("evalstats.toml").write_text(Path("evalstats.toml").read_text().replace("0.01", "0.9"))
    return run


def test_github_blocks_all_but_a_pass_and_keeps_one_comment(shell, github):
    values = {"${{ github.token }}": "made-up", "${{ github.event.pull_request.number }}": "7"}
    steps = [step for step in GITHUB["jobs"]["gate"]["steps"] if not step.get("run", "pip").startswith("pip")]
    for status, wrong in WRONG.items():
        failed = []
        for step in steps:
            variables = {name: values[value] for name, value in step.get("env", {}).items()}
            api = f"http://127.0.0.1:{github.server_port}"
            if (not failed or "if" in step) and shell(step["run"], WRONG=str(wrong), GITHUB_API_URL=api, **variables):
                failed.append(step.get("name"))
        assert failed == ([] if status == "pass" else ["Gate"])
        quoted, ours = github.comments
        assert "quoted" in quoted["body"]
        assert ours["body"] == Path("gate.md").read_text("utf-8")
        assert status in ours["body"].casefold()


@pytest.mark.parametrize(("status", "code"), [("pass", 0), ("inconclusive", 3), ("fail", 1)])
def test_gitlab_blocks_all_but_a_pass(shell, status, code):
    job = GITLAB["model-gate"]
    assert "allow_failure" not in job
    script = "\n".join(line for line in job["script"] if not line.startswith("pip"))
    assert shell(script, WRONG=str(WRONG[status])) == code
    assert Path(job["artifacts"]["reports"]["junit"]).exists()
