"""The numerical side of a report: fixed points in floats, and the check."""

from dataclasses import dataclass, replace

from gamenoise import numeric, verify
from gamenoise.errors import LimitError, UndefinedError, abridged
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.regions import Region
from gamenoise.verify.fixed_points import candidates


@dataclass(frozen=True)
class Study:
    """What could be worked out for a model. `notes` say why the rest could not."""

    model: Process
    points: tuple["numeric.FixedPoint", ...] = ()
    check: "verify.Report | None" = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        model: Process,
        seed: int | None = None,
        *,
        at: Value = None,
        escape: Region | None = None,
        budget: float | None = None,
        workers: int | None = None,
    ) -> "Study":
        """Check all that applies at the point `at` or at every one; and the escape from a region.

        A model with symbols is not simulated, and one whose only symbol is N still gets its points.
        """
        unvalued = f"Nothing was simulated, as there is no value for {abridged(model.symbols)}."
        study = cls(model, notes=(unvalued,) if model.symbols else ())
        if model.symbols.keys() - model.table("N").symbols.keys():
            return study
        # A run may start from any state; only without a region must that be a fixed point.
        point = None if escape else at
        try:
            study = replace(study, points=tuple(candidates(model, point)))
        except (LimitError, UndefinedError) as refusal:
            study = replace(study, notes=(*study.notes, str(refusal)))
        if model.symbols:
            return study
        check = verify.check(model, seed, at=point, budget=budget, workers=workers)
        if escape:
            times = [verify.EscapeTime(escape)]
            more = verify.check(
                model, check.seed, at=at, quantities=times, budget=budget, workers=workers
            )
            check = _merged(check, more)
        return replace(study, check=check)

    @property
    def verdict(self) -> str | None:
        return self.check.verdict if self.check else None


def _merged(check: "verify.Report", more: "verify.Report") -> "verify.Report":
    """Both as one report. Where they have the same quantity, the second one's rows hold."""
    repeated = [row.quantity for row in more.rows]
    return replace(
        check,
        rows=(*(row for row in check.rows if row.quantity not in repeated), *more.rows),
        notes=tuple(dict.fromkeys(check.notes + more.notes)),
        command=f"{check.command}; {more.command}",
    )
