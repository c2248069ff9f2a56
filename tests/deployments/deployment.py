"""A running service, started with the commands that an operator would use."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from facetry.settings import Settings
from tests.deployments.processes import Program, free_port

FACETRY = [sys.executable, "-m", "facetry"]
PLUGINS = Path(__file__).with_name("plugins")


class Deployment:
    """`facetry serve` with no key; or, given `servers`, `facetry api` and workers with one.

    Other keywords are settings: `max_queued_jobs=3` sets FACETRY_MAX_QUEUED_JOBS. With `plugins`,
    the algorithm `misbehaving` is installed too.
    """

    def __init__(self, folder, servers=None, *, n_workers=1, plugins=False, **settings):
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.servers = servers
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        if servers:
            settings = {**servers.fresh_settings(), "first_key": secrets.token_hex(16), **settings}
        self.key = settings.get("first_key")
        self.environment = environment({"data": self.data, **settings}, plugins=plugins)
        self.http = self.client(self.key)
        self.workers = []
        self.api = None
        self._n_workers = n_workers if servers else 0

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            command = "api" if self.servers else "serve"
            self.api = self.start(command, command, "--port", self.port)
            for _ in range(self._n_workers):
                self.add_worker()
            self.wait_for("/health")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        for program in filter(None, [self.api, *self.workers]):
            program.kill()

    @property
    def settings(self):
        return Settings.from_environment(self.environment)

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def start(self, name, *arguments, **options):
        log = self.folder / f"{name}.log"
        return Program([*FACETRY, *arguments], log, self.environment, **options)

    def add_worker(self, **options):
        """Each has a data folder of its own: it shares no disk with the API."""
        name = f"worker{len(self.workers)}"
        self.workers.append(self.start(name, "worker", "--data", self.folder / name, **options))
        return self.workers[-1]

    def run(self, *arguments):
        command = [*FACETRY, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def create_key(self, workspace):
        done = self.run("keys", "create", "--workspace", workspace)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def wait_for(self, path):
        """`/health` for the API alone; `/ready` for a warm worker too."""

        def answers():
            with suppress(httpx.TransportError):
                return self.http.get(path).status_code == 200
            return False

        self.api.until(answers, path)

    def log_text(self):
        return "".join(log.read_text() for log in sorted(self.folder.glob("*.log")))

    def events(self, name):
        lines = [json.loads(line) for line in self.log_text().split("\n")[:-1] if line[:1] == "{"]
        return [line for line in lines if line["event"] == name]

    def stored_files(self):
        """The bytes of every file that the service keeps, on any disk or in its bucket."""
        files = {}
        # Unlike a glob, a walk passes over folders that the service deletes meanwhile.
        for folder, _, names in list(os.walk(self.folder))[1:]:
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    files[str(path.relative_to(self.folder))] = path.read_bytes()
        if self.servers:
            bucket = self.servers.bucket(self.settings.storage_url)
            for entry in bucket.list().collect():
                with suppress(FileNotFoundError):
                    files[f"s3/{entry['path']}"] = bytes(bucket.get(entry["path"]).bytes())
        return files


def environment(settings, *, plugins=False):
    """No encoder unless one is asked for, so that no test needs a download."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "FACETRY_THREADS" or not name.startswith("FACETRY_")
    }
    given = {"encoders": "none", "log_level": "debug", **settings}
    variables = {f"FACETRY_{name.upper()}": str(value) for name, value in given.items()}
    return inherited | variables | ({"PYTHONPATH": str(PLUGINS)} if plugins else {})
