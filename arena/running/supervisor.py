"""Keeps a worker playing, and turns its death into a forfeit."""

from arena.players.home import Need
from arena.running.luck import Luck
from arena.running.match import Forfeit
from arena.running.process import WorkerProcess
from arena.running.scoresheet import NOBODY
from arena.running.worker import Batch, Breakdown

Played = tuple[tuple[bytes, bytes], tuple[Forfeit, ...], Luck | None, list[tuple[int, Need]]]
"""A match's moves, forfeits and luck, and what each seat needed."""


class WorkerKeeper:
    """Plays batches on a worker, and replaces the worker when it dies. One thread uses it."""

    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._stopped = False

    def play(self, batch: Batch) -> list[Played | Breakdown]:
        """The results of the batch's first jobs: always one, and as many more as time allows."""
        results = self._attempt(batch, last_try=False)
        return results or self._attempt(batch, last_try=True)

    def stop(self) -> None:
        """Make `play` return at once, now and from now on. Any thread may call this."""
        self._stopped = True
        if worker := self._worker:
            worker.kill()

    def close(self) -> None:
        """End the worker. The next batch starts another."""
        if worker := self._worker:
            self._worker = None
            worker.close()

    def _ready_worker(self, rounds: int) -> WorkerProcess:
        if self._worker and (self._worker.rounds < rounds or self._worker.is_bloated()):
            self.close()
        if self._worker is None:
            self._worker = WorkerProcess(max(rounds, 1000))
            if self._stopped:
                self._worker.kill()
            self._worker.wait_until_ready()
        return self._worker

    def _attempt(self, batch: Batch, last_try: bool) -> list[Played | Breakdown]:
        if self._stopped:
            return []
        try:
            worker = self._ready_worker(max(job.rules.rounds for job in batch.jobs))
        except OSError as error:
            self.close()
            return (
                [Breakdown(f"cannot start a worker ({error}); try fewer jobs")] if last_try else []
            )
        results: list[Played | Breakdown] = []
        matches_before = worker.sheet.begun[0]
        worker.limits = batch.limits
        worker.send(batch)
        needs: list[tuple[int, Need]] = []
        while isinstance(message := worker.receive(), tuple | list):
            if isinstance(message, Breakdown):
                results.append(message)
                break
            if isinstance(message, list):
                needs.append((message[0], message[1]))
            else:
                results.append((message[0], message[1], message[2], needs))
                needs = []
        worker.limits = None
        if message is not True:
            self.close()
        if message is None and len(results) < len(batch.jobs):
            results += _blame(worker, matches_before + len(results) + 1, needs, last_try)
        return results


def _blame(
    worker: WorkerProcess, match: int, needs: list[tuple[int, Need]], last_try: bool
) -> list[Played | Breakdown]:
    """The result of the match in which a worker died, or nothing if it should be replayed."""
    sheet = worker.sheet
    blamed, turn, reason = worker.verdict or (sheet.begun[0], sheet.turn[0], "")
    if blamed != match or turn == NOBODY:
        cause = reason or worker.cause_of_death()
        return [Breakdown(f"a worker {cause} while loading the players")] if last_try else []
    # A kill from outside is not the bot's fault, unless it happens again.
    if not reason and worker.was_killed() and not last_try:
        return []
    step, seat = divmod(turn, 2)
    forfeit = Forfeit(seat, step, reason or worker.cause_of_death())
    return [(sheet.played(step), sheet.forfeits_with(forfeit), None, needs)]
