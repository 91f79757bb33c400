"""A worker's log on standard error, one line an entry: plain, or JSON."""

import json
import logging
from datetime import UTC, datetime

FAUST_LOG = logging.getLogger("faust")  # for our subclasses of Faust's, or its words would be logged as ours


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._as_json:
            return json.dumps(entry | ({"exception": trace} if trace else {}))
        # Crawled text must neither forge entries nor steer the terminal.
        message = "".join(each if each.isprintable() else repr(each)[1:-1] for each in entry["message"])
        return f"{entry['time']} {entry['level']} {message}\n{trace}".rstrip()


def set_up_logging(*, as_json: bool, verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(as_json))
    # During an outage aiokafka logs ten errors a second. Stages say the same once.
    logging.basicConfig(handlers=[handler], level=logging.INFO if verbose else logging.CRITICAL, force=True)
    logging.getLogger("pagefold").setLevel(logging.INFO)
    logging.captureWarnings(True)
