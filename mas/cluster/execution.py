"""Seeing a run through, whatever dies on the way."""

import logging
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from mas.cluster.crew import WorkerLost
from mas.cluster.hiring import Agency, Hired
from mas.cluster.interrupts import Interrupts
from mas.cluster.options import Options
from mas.cluster.placement import Placement
from mas.engine.plan.study import Study
from mas.errors import RuleFailed, RunFailed
from mas.results.folder import resume_command
from mas.results.run_record import RunRecord

if TYPE_CHECKING:
    from mas.cluster.coordinator import Coordinator
    from mas.results.results import Results

MAX_RETRIES = 4
"""In a row, without a batch finished or saved in between."""

_log = logging.getLogger("mas")


class Execution:
    def __init__(self, study: Study, planned: Placement, options: Options, record: RunRecord) -> None:
        self._study, self._options, self._record = study, options, record
        self._agency, self._interrupts, self._stack = Agency(study, planned, options), Interrupts(), ExitStack()
        self._coordinator: Coordinator | None = None
        self._recoveries: list[dict[str, object]] = []

    def run(self) -> "Results":
        """An error that leaves a folder to go on from carries a note that says how."""
        with self._agency.open(), self._stack:
            try:
                collector = self._play().collector
                if collector.pending.any():
                    self._interrupts.check()
            except BaseException as error:
                raise self._abandon(error) from error.__cause__
        # Ray has given its memory back by now, which the tables of a large graph may need.
        try:
            with self._interrupts:
                results = collector.results(self._record.run)
                self._record.finish(results)
        except BaseException as error:
            raise self._abandon(error) from error.__cause__
        if self._interrupts.is_pending:
            interrupt = KeyboardInterrupt()
            interrupt.add_note(f"The run was finished by then. Its tables are in {self._record.folder}")
            raise interrupt
        return results

    def _play(self) -> "Coordinator":
        retries, safe = 0, 0.0
        while True:
            try:
                with self._agency.hire() as hired:
                    coordinator = self._brief(hired)
                    coordinator.play(hired.placement, hired.crew)
                    return coordinator
            except WorkerLost as loss:
                self._interrupts.check()
                before, safe = safe, self._coordinator.safe_share() if self._coordinator else 0.0
                retries = 1 if safe > before else retries + 1
                if retries > MAX_RETRIES:
                    raise RunFailed(
                        f"Gave up after {retries} losses in a row with no progress; the last: {loss}. Check the "
                        "nodes' memory and that they can reach each other, or try the rules with --placement local."
                    ) from None
                origin = f"the last checkpoint, at {safe:.0%}" if safe else "the start"
                _log.warning("Recovering: %s. Going on from %s.", loss, origin)
                now = datetime.now(UTC).isoformat(timespec="seconds")
                self._recoveries.append({"time": now, "cause": str(loss), "from": safe})
                self._note_recoveries()

    def _note_recoveries(self) -> None:
        if self._record.has_begun and self._recoveries:
            self._record.note(recoveries=self._record.run["recoveries"] + self._recoveries)
            self._recoveries = []

    def _brief(self, hired: Hired) -> "Coordinator":
        from mas.cluster.coordinator import Coordinator

        record, options = self._record, self._options
        if not self._coordinator and record.has_folder:
            self._stack.enter_context(self._interrupts)
        asked = {"placement": options.placement, "checkpoint_every": options.checkpoint_every}
        record.begin(self._study, placement=hired.placement.name, actors=hired.actors, asked=asked)
        self._note_recoveries()
        self._coordinator = self._coordinator or Coordinator(
            self._study, record, options.checkpoint_every, self._interrupts, options.progress
        )
        return self._coordinator

    def _abandon(self, error: BaseException) -> BaseException:
        record = self._record
        if isinstance(error, OSError) and record.folder:
            error = RunFailed(f"Cannot write to {record.folder}: {error.strerror or error}.")
        elif self._coordinator:
            with suppress(OSError):
                self._coordinator.commit()
        if record.has_begun:
            record.abandon(error)
            if record.folder and not isinstance(error, RuleFailed):
                error.add_note(
                    f"To go on from the last checkpoint: {resume_command(record.folder, self._options.address)}"
                )
        return error
