"""Types the manual's commands, with the tests' own servers in place of the addresses that it names."""

import importlib.util
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.examples.manual import SEARCH_AND_LOGIN
from tests.support.loopback import Server
from tests.support.pipeline import ROOT, WorkerProcess
from tests.support.services.processes import Process, free_ports, wait_for

_ANY_ADDRESS = re.compile(r"(?:\w+://(?:\S+@)?|\b(?=localhost:|127\.0\.0\.1:))([\w.-]+(?::\d+)?)")


class Terminal(ExitStack):
    """Commands that go on running are stopped with it."""

    def __init__(self, request):
        super().__init__()
        self._fixture = request.getfixturevalue
        self._monkeypatch = self._fixture("monkeypatch")
        self._monkeypatch.setenv("PYTHONPATH", str(ROOT))
        self._monkeypatch.setenv("no_proxy", "*")
        self._ours = set()
        self._console = None

    def type(self, line):
        """Returns what the line prints, and fails unless it succeeds."""
        program, *arguments = shlex.split(line, comments=True)
        if program == "docker":  # the tests have no engine, and check the Compose file instead
            return ""
        if program == "make":
            return self._bash(f"make --dry-run --directory {ROOT} {shlex.join(arguments)}")
        if program == "python":  # a benchmark: it takes minutes, or the public sets
            assert arguments[0] == "-m" and importlib.util.find_spec(arguments[1])
            return ""
        if program == "export":
            for setting in self._bash(self.localized(line).replace("export", "echo", 1)).split():
                self._monkeypatch.setenv(*setting.split("=", 1))
            return ""
        if program == "pagefold":
            return self._pagefold(arguments)
        return self._bash(self.localized(line))

    def localized(self, text):
        stand_ins = {
            r"(?:127\.0\.0\.1|localhost):9092": self._broker,
            r"redis://(?:127\.0\.0\.1|localhost):6379": lambda: self._fixture("redis_url"),
            r"postgresql://me@localhost/shop": self._database,
            r"(?:127\.0\.0\.1|localhost):8080": lambda: self._console,
            r"https://(?:jobs|zhaopin)\.example": self._site,
            r"0\.0\.0\.0": lambda: "127.0.0.1",
        }
        for pattern, stand_in in stand_ins.items():
            if re.search(pattern, text):
                text = re.sub(pattern, address := stand_in(), text)
                self._ours.update(_ANY_ADDRESS.findall(address))
        assert set(_ANY_ADDRESS.findall(text)) <= self._ours, f"no server stands in for an address in {text}"
        return text

    def _pagefold(self, arguments):
        if arguments[0] not in ("review", "explain"):  # their URLs name stored pages
            arguments = list(map(self.localized, arguments))
        if "PAGEFOLD_BROKER" in os.environ:
            self._broker()
        command = [sys.executable, "-m", "pagefold", *(each for each in arguments if each != "&")]
        log = Path(f"{arguments[0]}-{len(list(Path().glob('*.log')))}.log").resolve()
        if arguments[0] == "worker":
            return self.enter_context(WorkerProcess(command, log, {})).log
        if arguments[0] == "console":
            [port] = free_ports(1)
            self._console = self._console or f"127.0.0.1:{port}"
            return self._start(Process(command, log, {"PAGEFOLD_PORT": str(port)}), "The console is at")
        if "--follow" in arguments:
            return self._start(Process(command, log), "following")
        is_saved = ">" in arguments
        result = self._fixture("pagefold")(*(arguments[:-2] if is_saved else arguments))
        if is_saved:
            Path(arguments[-1]).write_text(result.stdout, encoding="utf-8")
        return result.stdout + result.stderr

    def _start(self, process, ready):
        self.enter_context(process)
        wait_for(lambda: ready in process.log or process.exit_code is not None, ready)
        assert process.exit_code is None, process.log
        return process.log

    def _bash(self, line):
        return subprocess.run(["bash", "-c", line], check=True, stdout=subprocess.PIPE, text=True).stdout

    def _broker(self):
        """Other tests share it, so the config gets a prefix."""
        config = Path("pagefold.toml")
        if "prefix" not in (text := config.read_text(encoding="utf-8")):
            config.write_text(f'prefix = "{self._fixture("prefix")}"\n{text}', encoding="utf-8")
        return self._fixture("kafka").address

    def _database(self):
        return self._fixture("postgres_server").create_database(
            f"{self._fixture('prefix')}-{len(self._ours)}"
        )

    def _site(self):
        return self.enter_context(Server("127.0.0.1", {"/": SEARCH_AND_LOGIN})).url
