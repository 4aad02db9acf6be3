"""One run of the compiled Stan program."""

import io
import re
import signal
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cmdstanpy
import numpy as np

from mrpflow.errors import InputError

Progress = Callable[[str], None]

_SECONDS_BETWEEN_REPORTS = 10
_COORDINATES = ("z_scale", "z_correlation", "z_low", "z_top")


@dataclass(frozen=True)
class Run:
    values: dict[str, np.ndarray]  # `u`, `sigma` and `rho`, with a row for each draw
    divergences: int
    step_size: float
    last_position: dict[str, np.ndarray]


def run_stan(program: Path, data: Path, progress: Progress, **options: Any) -> Run:
    with (
        TemporaryDirectory(dir=data.parent) as folder,
        cmdstanpy.disable_logging(),
        redirect_stdout(_Reporter(progress, options["iter_warmup"])),
    ):
        try:
            fit = cmdstanpy.CmdStanModel(exe_file=program).sample(
                data,
                chains=1,
                metric="unit_e",
                sig_figs=6,
                output_dir=folder,
                show_console=True,
                show_progress=False,
                refresh=25,
                **options,
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"The sampler stopped. Is the disk full? If it ended on signal {signal.SIGILL:d}, "
                f"this processor lacks AVX2: set `sampler: {{portable: true}}`.\n{error!s:.2000}"
            ) from None
        draws, names = fit.draws()[:, 0], fit.column_names
    owner = np.array([name.partition("[")[0] for name in names])
    return Run(
        values={name: draws[:, owner == name].astype(np.float32) for name in ("u", "sigma", "rho")},
        divergences=int(draws[:, owner == "divergent__"].sum()),
        step_size=float(draws[-1, owner == "stepsize__"][0]),
        last_position={name: draws[-1, owner == name] for name in _COORDINATES},
    )


class _Reporter(io.StringIO):
    """Turns CmdStan's console output into an occasional line of progress."""

    def __init__(self, progress: Progress, warmup: int) -> None:
        super().__init__()
        self.progress, self.warmup, self.reported = progress, warmup, time.monotonic()

    def write(self, text: str) -> int:
        found = re.search(r"Iteration:\s*(\d+) / (\d+)", text)
        if found and time.monotonic() - self.reported >= _SECONDS_BETWEEN_REPORTS:
            self.reported = time.monotonic()
            done, total = (int(number) - self.warmup for number in found.groups())
            self.progress(f"draw {done} of {total}" if done > 0 else "warming up")
        return len(text)
