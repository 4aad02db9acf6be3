"""What a person sees during a run. Snakemake's full account still goes to its log file."""

import logging
import shutil
import sys
import time
from pathlib import Path

from snakemake_interface_logger_plugins.common import LogEvent

_NEARLY_FULL = 50e6
_LOG_LINES_SHOWN = 60
# What Snakemake adds to a failed job's own message.
_REPEATS = (
    "CalledProcessError",
    "Exiting because a job execution failed",
    "At least one job did not complete successfully",
)


class PlainProgress(logging.Filter):
    """A line for each job that starts, and a failed job's own message.

    By the time that jobs run, the working directory is the study's work folder.
    """

    def __init__(self) -> None:
        super().__init__()
        self._started: float | None = None
        self._begun: set[int] = set()
        self._total = 0
        self._failures: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        event, text = details.get("event"), str(record.msg)
        if event == LogEvent.WORKFLOW_STARTED:
            self._started = time.monotonic()
        elif self._started is None:
            return not text.startswith(("Assuming unrestricted", "Config file"))
        elif event == LogEvent.RUN_INFO:
            self._total = details["stats"]["total"] - details["stats"].get("all", 0)
        elif event == LogEvent.JOB_INFO and details["rule_msg"]:
            self._begun.add(details["jobid"])
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            step = f"{len(self._begun)}/{self._total}"
            print(f"{minutes:2}:{seconds:02} {step:>7} {details['rule_msg']}", flush=True)
        elif event == LogEvent.JOB_ERROR:
            self._show_failure(details["log"], details["rule_msg"])
        elif text.startswith("Nothing to be done"):
            print(f"Nothing to be done. The results in {Path.cwd().parent} are up to date.")
        else:
            return record.levelno >= logging.WARNING and not any(r in text for r in _REPEATS)
        return False

    def _show_failure(self, logs: list[str], executor_says: str | None) -> None:
        log = Path(logs[0])
        lines = log.read_text(errors="replace").splitlines() if log.is_file() else []
        said = lines[-_LOG_LINES_SHOWN:] or [executor_says or "It was killed, perhaps for memory."]
        if shutil.disk_usage(Path.cwd()).free < _NEARLY_FULL:
            said = [*lines[-1:], f"The disk that holds {Path.cwd().parent} is full. Make room."]
        job = logs[0].removeprefix("logs/").removesuffix(".log")
        message = "\n".join([f"\nThe job {job} failed:", *said])
        if message not in self._failures:
            self._failures.add(message)
            print(f"{message}\n", file=sys.stderr)
