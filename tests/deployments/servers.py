"""Real Redis, PostgreSQL and S3 servers on loopback. `.ci/services` installs them."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import obstore.store
import psycopg

from tests.deployments.processes import Program, free_port

_FOLDERS = [
    os.environ.get("PATH", ""),
    "/opt/facetry-services/bin",
    *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
]
_BUCKET = "facetry"


def find_program(name):
    return shutil.which(name, path=os.pathsep.join(_FOLDERS))


def missing_programs():
    return [name for name in ("redis-server", "postgres", "weed") if not find_program(name)]


def shared_folder():
    """Unlike pytest's folders, one that PostgreSQL's own user can enter."""
    folder = Path(tempfile.mkdtemp(prefix="facetry-servers-"))
    folder.chmod(0o755)
    return folder


def create_cluster(data, role, *options):
    """Run initdb. Returns the arguments with which PostgreSQL must be started."""
    user = {}
    if os.getuid() == 0:  # PostgreSQL refuses to run as root.
        user = {"user": "nobody"}
        shutil.chown(data, "nobody")
    create = [find_program("initdb"), data, "-U", role, "-E", "UTF8", "--no-sync", *options]
    subprocess.run(create, check=True, capture_output=True, cwd="/", **user)
    return user


class Servers:
    def __init__(self):
        self.folder = shared_folder()
        self._programs = []
        self._numbers = count()
        self._s3_secret = secrets.token_hex(16)

    def __enter__(self):
        try:
            self.s3 = self._start_s3()
            self.redis = self._start_redis()
            self.postgres = self._start_postgres()
            self.postgres.until(self.postgres_answers, "PostgreSQL")
            self.s3.until(self._s3_stores, "the S3 server")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for program in self._programs:
            if program.command[0].endswith("postgres"):
                program.stop(signal.SIGQUIT)  # It has shared memory to give back.
            program.kill()
        shutil.rmtree(self.folder)

    def fresh_settings(self):
        """Settings for an empty database, queue and prefix of their own."""
        number = next(self._numbers)
        with psycopg.connect(self._database_url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE facetry{number}")
        return {
            "database_url": self._database_url(f"facetry{number}"),
            "broker_url": f"redis://127.0.0.1:{self._redis_port}/{number}",
            "storage_url": f"s3://{_BUCKET}/deployment{number}",
            "s3_endpoint": self._s3_endpoint,
            "s3_region": "us-east-1",
            "s3_access_key": "facetry",
            "s3_secret_key": self._s3_secret,
        }

    def bucket(self, url=f"s3://{_BUCKET}"):
        return obstore.store.S3Store.from_url(
            url,
            endpoint=self._s3_endpoint,
            region="us-east-1",
            access_key_id="facetry",
            secret_access_key=self._s3_secret,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def postgres_answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self._database_url("postgres")):
            return True
        return False

    def _database_url(self, name):
        return f"postgresql://facetry@127.0.0.1:{self._postgres_port}/{name}"

    def _run(self, name, *arguments, **options):
        command = [find_program(name), *arguments]
        program = Program(command, self.folder / f"{name}.log", cwd=self.folder, **options)
        self._programs.append(program)
        return program

    def _start_redis(self):
        self._redis_port = free_port()
        address = ["--bind", "127.0.0.1", "--port", self._redis_port]
        return self._run("redis-server", *address, "--save", "", "--databases", 256)

    def _start_postgres(self):
        self._postgres_port = free_port()
        data = self.folder / "postgres"
        data.mkdir()
        user = create_cluster(data, "facetry", "-A", "trust")
        address = ["-h", "127.0.0.1", "-p", self._postgres_port, "-k", ""]
        return self._run("postgres", "-D", data, *address, **user)

    def _start_s3(self):
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self._s3_endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        (self.folder / "s3").mkdir()
        credentials = {"AWS_ACCESS_KEY_ID": "facetry", "AWS_SECRET_ACCESS_KEY": self._s3_secret}
        return self._run(
            "weed",
            "server",
            "-s3",
            "-dir=s3",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=1024",
            "-volume.max=32",
            "-s3.port.iceberg=0",
            "-filer.localSocket=filer.sock",
            "-s3.localSocket=s3.sock",
            *(f"-{name}={port}" for name, port in ports.items()),
            environment=os.environ | credentials,
        )

    def _s3_stores(self):
        with suppress(obstore.exceptions.BaseError, FileNotFoundError):
            return bool(self.bucket().put("probe", b"x" * 4096))
        return False
