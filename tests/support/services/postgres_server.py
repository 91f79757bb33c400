"""A real PostgreSQL, whose user `postgres` has a password."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.services.processes import Process, UnavailableError, free_ports

PASSWORD = "hazel-quince-7"


def _programs():
    """Debian keeps the server's programs off PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if initdb is None:
        raise UnavailableError("no PostgreSQL server: apt install postgresql")
    return Path(initdb).resolve().parent


class PostgresServer(Process):
    def __init__(self):
        programs = _programs()
        # Not under pytest's folder, which only its owner may enter: PostgreSQL refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="pagefold-postgres-"))
        as_user = []
        if os.geteuid() == 0:
            shutil.chown(self._folder, "nobody")
            as_user = ["setpriv", "--reuid=nobody", "--pdeathsig=KILL"]
        data, password_file = self._folder / "data", self._folder / "password"
        password_file.write_text(PASSWORD)
        initdb = [programs / "initdb", data, "--username=postgres", f"--pwfile={password_file}"]
        initdb += ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([*as_user, *initdb], check=True, capture_output=True, cwd=self._folder)
        [self._port] = free_ports(1)
        settings = ["-h", "127.0.0.1", "-p", self._port, "-k", "", "-F"]
        super().__init__(
            [*as_user, programs / "postgres", "-D", data, *settings], self._folder / "postgres.log"
        )

    def url(self, database="postgres"):
        return f"postgresql://postgres:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def is_ready(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def create_database(self, name):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)

    def stop(self, number=signal.SIGINT):
        return super().stop(number)

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)
