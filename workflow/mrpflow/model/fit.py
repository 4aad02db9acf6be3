"""A fitted model's draws, and their netCDF file in ArviZ's layout."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import h5netcdf
import h5py
import numpy as np
from numpy.typing import NDArray

from mrpflow.atomic import atomic_path
from mrpflow.errors import InputError
from mrpflow.model.design import Basis, Design

FORMAT = 1
_POSTERIOR = {"effects": "effect", "scales": "scale", "correlations": "correlation"}


@dataclass(frozen=True)
class Fit:
    """Arrays have a chain axis and then a draw axis."""

    design: Design
    effects: NDArray[np.float32]  # all of `u`; levels without data are drawn from their prior
    scales: NDArray[np.float32]
    correlations: NDArray[np.float32]
    imputations: NDArray[np.int64]  # for each chain, the completed data set that it was fitted on
    transitions: NDArray[np.int64]  # for each chain, after warm-up and before thinning
    divergences: NDArray[np.int64]  # for each chain, among those transitions
    method: str = "bayes"  # or `laplace`: independent draws, with scales at their estimates

    @property
    def pooled_effects(self) -> NDArray[np.float32]:
        """Draws by effects, one chain after another."""
        return self.effects.reshape(-1, self.design.size)

    @classmethod
    def pool(cls, chains: list[Self]) -> Self:
        arrays = [*_POSTERIOR, "imputations", "transitions", "divergences"]
        joined = {name: np.concatenate([getattr(each, name) for each in chains]) for name in arrays}
        return cls(design=chains[0].design, method=chains[0].method, **joined)

    def save(self, target: Path) -> None:
        design = self.design
        names = {
            "effect": design.effect_names,
            "scale": design.scale_names,
            "correlation": design.correlation_names,
        }
        with atomic_path(target) as partial, h5netcdf.File(partial, "w") as file:
            file.attrs.update(
                mrpflow_format=FORMAT,
                method=self.method,
                design=design.basis.model_dump_json(),
            )
            posterior, stats = file.create_group("posterior"), file.create_group("sample_stats")
            chains, draws = self.effects.shape[:2]
            for group in (posterior, stats):
                _add_axis(group, "chain", np.arange(chains))
            _add_axis(posterior, "draw", np.arange(draws))
            for name, axis in _POSTERIOR.items():
                if names[axis]:
                    _add_axis(posterior, axis, np.array(names[axis], dtype=object))
                    values = getattr(self, name).astype(np.float32, copy=False)
                    posterior.create_variable(name, ("chain", "draw", axis), data=values)
            for name in ("imputations", "transitions", "divergences"):
                stats.create_variable(name, ("chain",), data=getattr(self, name))

    @classmethod
    def load(cls, path: Path) -> Self:
        with h5netcdf.File(path, "r") as file:
            if file.attrs.get("mrpflow_format") != FORMAT:
                raise InputError(
                    f"{path} does not hold draws in format {FORMAT}. If a newer mrpflow wrote it, "
                    "upgrade."
                )
            posterior, stats = file["posterior"], file["sample_stats"]
            empty = np.empty((*posterior["effects"].shape[:2], 0), dtype=np.float32)
            arrays: dict[str, np.ndarray] = {
                name: posterior[name][...] if name in posterior.variables else empty
                for name in _POSTERIOR
            }
            for name in ("imputations", "transitions", "divergences"):
                arrays[name] = stats[name][...]
            design = Design(Basis.model_validate_json(file.attrs["design"]))
            return cls(design=design, method=file.attrs["method"], **arrays)


def _add_axis(group: h5netcdf.Group, name: str, labels: NDArray[np.generic]) -> None:
    group.dimensions[name] = len(labels)
    kind = h5py.string_dtype() if labels.dtype == object else labels.dtype
    group.create_variable(name, (name,), dtype=kind, data=labels)
