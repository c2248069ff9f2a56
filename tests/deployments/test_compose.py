"""docker-compose.yml, checked by Compose and then run, command for command, without containers."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.deployments import calls
from tests.deployments.deployment import environment
from tests.deployments.processes import Program
from tests.deployments.servers import create_cluster, find_program, shared_folder

ROOT = Path(__file__).parents[2]
SECRETS = {
    name: secrets.token_hex(24) for name in ("FACETRY_FIRST_KEY", "FACETRY_BACKEND_PASSWORD")
}

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not find_program("docker-compose"),
    reason="needs Linux and docker-compose; run .ci/services",
)


def compose_config(variables):
    command = [find_program("docker-compose"), "--env-file", os.devnull, "config", "--format=json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = compose_config(SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("left_out", SECRETS)
def test_no_secret_has_a_default(left_out):
    done = compose_config({name: value for name, value in SECRETS.items() if name != left_out})
    assert done.returncode != 0
    assert left_out in done.stderr


def test_only_the_api_is_published_and_nothing_runs_as_root(services):
    assert [name for name, service in services.items() if service.get("ports")] == ["api"]
    (image_user,) = re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    for service in services.values():
        assert (image_user if "build" in service else service["user"]) != "root"


def test_every_file_that_the_image_copies_exists():
    for line in re.findall(r"^COPY (?!--from)(.*) \S+$", (ROOT / "Dockerfile").read_text(), re.M):
        assert all((ROOT / name).exists() for name in line.split()), line


class Container:
    """A loopback address stands in for its network, and a folder for its volume."""

    def __init__(self, name, service, addresses, folder):
        self._addresses, self._own = addresses, addresses[name]
        self._data = folder / name
        self._data.mkdir()
        self._service = service
        variables = {key: self._local(value) for key, value in service["environment"].items()}
        self._environment = environment({"data": self._data}) | variables
        entry = service.get("entrypoint") or (["facetry"] if "build" in service else [])
        command, user = self._command([*entry, *service["command"]]), {}
        if name == "postgres":
            user = self._do_what_the_postgres_image_does(variables)
            command += ["-D", self._data, "-k", ""]
        log = folder / f"{name}.log"
        self.program = Program(command, log, self._environment, cwd=self._data, **user)

    def is_healthy(self):
        check = self._command(self._service["healthcheck"]["test"][1:])
        return subprocess.run(check, env=self._environment, capture_output=True).returncode == 0

    def _command(self, words):
        beside_python = shutil.which(words[0], path=Path(sys.executable).parent)
        return [beside_python or find_program(words[0]), *map(self._local, words[1:])]

    def _local(self, text):
        text = re.sub(r"0\.0\.0\.0|127\.0\.0\.1", self._own, text)
        text = re.sub(r"(?<=[@/])[a-z]+(?=:\d{4}\b)", lambda host: self._addresses[host[0]], text)
        return text.replace("=/data", f"={self._data}")

    def _do_what_the_postgres_image_does(self, variables):
        password = self._data.with_name("password")
        password.write_text(variables["POSTGRES_PASSWORD"])
        name = variables["POSTGRES_USER"]
        user = create_cluster(self._data, name, "-A", "scram-sha-256", f"--pwfile={password}")
        single = [find_program("postgres"), "--single", "-D", self._data, "postgres"]
        statement = f"CREATE DATABASE {name}".encode()
        subprocess.run(single, input=statement, check=True, capture_output=True, cwd="/", **user)
        return user


def test_its_commands_and_settings_run_a_job(services):
    subnet = f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(250)}"
    addresses = {name: f"{subnet}.{number}" for number, name in enumerate(services, 1)}
    with ExitStack() as stack:
        folder = shared_folder()
        stack.callback(shutil.rmtree, folder)
        for wave in (["storage", "redis", "postgres"], ["api", "worker"]):
            started = []
            for name in wave:
                started.append(Container(name, services[name], addresses, folder))
                program = started[-1].program
                stack.callback(program.kill)
                if name == "postgres":
                    stack.callback(program.stop, signal.SIGQUIT)
            for container in started:
                container.program.until(container.is_healthy, "a health check")
        url = f"http://{addresses['api']}:{services['api']['ports'][0]['target']}"
        http = stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))
        assert http.get("/v1/corpora").status_code == 401
        http.headers["Authorization"] = f"Bearer {SECRETS['FACETRY_FIRST_KEY']}"
        assert http.get("/ready").status_code == 200
        job = calls.submit(http, calls.upload(http), "speclustering", n_clusters=2)
        assert len(calls.succeeded(http, job)["result"]["organizations"]) == 1
