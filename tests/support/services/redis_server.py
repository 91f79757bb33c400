"""A real Redis, with the settings that pagefold asks for."""

import shutil
import subprocess

import redis
from filelock import FileLock

from tests.support.services.processes import CACHE, Process, UnavailableError, free_ports


def conda_program(name):
    """The path of a program: from PATH, or else installed from conda-forge into the cache."""
    if found := shutil.which(name):
        return found
    program = CACHE / name / "bin" / name
    with FileLock(CACHE / f"{name}.lock"):
        if not program.exists() and shutil.which("micromamba"):
            create = ["micromamba", "create", "-y", "-q", "-p", CACHE / name, "-c", "conda-forge", name]
            subprocess.run(create, capture_output=True)
    if not program.exists():
        raise UnavailableError(f"no {name} on PATH: apt install {name}, or install micromamba to fetch it")
    return program


class RedisServer(Process):
    """With `certificates` it speaks only TLS. `url` has no password in it."""

    def __init__(self, folder, *, password=None, certificates=None):
        [port] = free_ports(1)
        settings = {"bind": "127.0.0.1", "port": port, "dir": folder, "save": "", "appendonly": "yes"}
        self.url = f"redis://127.0.0.1:{port}"
        if password:
            settings["requirepass"] = password
        if certificates:
            self.url = f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificates.authority}"
            settings |= {"port": 0, "tls-port": port, "tls-auth-clients": "no"}
            settings |= {"tls-cert-file": certificates.identity, "tls-key-file": certificates.identity}
        self.client = redis.Redis.from_url(self.url, password=password)
        arguments = [part for name, value in settings.items() for part in (f"--{name}", value)]
        super().__init__([conda_program("redis-server"), *arguments], folder / "redis.log")

    def is_ready(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False
