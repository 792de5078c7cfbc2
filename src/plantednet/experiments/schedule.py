"""A plan's jobs, and which of them remain, given what a results folder holds."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from plantednet import __version__
from plantednet.experiments.blobs import ANSWERS, NETWORKS, BlobFile
from plantednet.experiments.functions import plain
from plantednet.experiments.plan import GENERATION, Plan
from plantednet.experiments.reuse import Rows
from plantednet.experiments.sources.origins import FromFunction, FromObject, FromStore, Missing
from plantednet.experiments.sources.settings import Facts, Member
from plantednet.experiments.work import (
    Generate,
    Instance,
    Measure,
    Question,
    Rescore,
    Solve,
    TimeGeneration,
)
from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.worker import Record, Work
from plantednet.runtime.seeds import derive_seed, digest

Groups = list[list[Job]]
"""Jobs in the order in which to run them. Those of a group share a network."""


@functools.cache
def libraries() -> dict[str, str]:
    """Workers import these before any method does, so no trace shows them."""
    return {name: version(name) for name in ("igraph", "numpy", "scipy", "numba")}


@dataclass(frozen=True)
class Replicate:
    setting: int
    number: int
    member: Member
    instance: Instance


class Schedule:
    def __init__(self, plan: Plan, seed: int, rows: Rows, folder: Path) -> None:
        self.plan, self.seed, self.rows = plan, seed, rows
        self.answers, self.networks = BlobFile(folder / ANSWERS), BlobFile(folder / NETWORKS)
        task = plan.task.name, plan.experiment.task_options, __version__
        self._runs = [
            (
                name,
                entrant,
                point,
                digest(entrant.definition, libraries()),
                digest(task, plain(point)),
            )
            for name, entrant in plan.methods.items()
            for point in entrant.points()
        ]

    def _requested(self) -> Iterator[Replicate]:
        for number, setting in enumerate(self.plan.settings):
            for replicate in range(self.plan.replicates(setting)):
                member = setting.members[replicate if setting.is_list else 0]
                seed = derive_seed(self.seed, member.identity, 0 if setting.is_list else replicate)
                if isinstance(member.origin, FromFunction):
                    seed %= 2**31  # Many libraries take no larger one.
                yield Replicate(
                    number, replicate, member, Instance(member.identity, member.origin, seed)
                )

    def _generation(self, replicate: Replicate) -> Job:
        instance, origin = replicate.instance, replicate.instance.origin
        key = digest("network", origin.version if isinstance(origin, FromObject) else instance.key)
        job = Job(key, self.plan.settings[replicate.setting].name, Generate(instance), False)
        if not isinstance(origin, FromFunction):
            return job
        return replace(
            job,
            name=origin.function.name,
            watched=origin.function.watched,
            definition=digest(origin.function.watched.tenant, origin.version[1:]),
            slot=digest(instance.identity, instance.seed),
        )

    def generations(self) -> Iterator[Job]:
        """The jobs that make the networks which the folder keeps."""
        return (self._generation(r) for r in self._requested() if r.member.must_be_stored)

    def pending_generations(self, retry: bool) -> Groups:
        def is_done(job: Job) -> bool:
            record = self.rows.current.get(job.key, {})
            if "network" in record:
                return self.networks[record["network"]].is_intact()
            return bool(record) and not retry

        return _in_rounds([job] for job in self.generations() if not is_done(job))

    def replicates(self) -> Iterator[Replicate]:
        """A stored network stands for its content, so a harmless edit reruns no method."""
        for replicate in self._requested():
            key = replicate.member.must_be_stored and self._generation(replicate).key
            if record := key and self.rows.current.get(key):
                origin = (
                    FromStore(self.networks[record["network"]], record["value"])
                    if "network" in record
                    else Missing(record["message"])
                )
                replicate = replace(replicate, instance=replace(replicate.instance, origin=origin))
            yield replicate

    def learn(self) -> None:
        """Tell the plan what the stored networks and answers are like, which decides the scores."""
        for replicate in self._requested():
            if replicate.member.must_be_stored:
                record = self.rows.current.get(self._generation(replicate).key, {})
                if "facts" in record:
                    self.plan.learn(replicate.setting, Facts(**record["facts"]))
        covers = {key for key, record in self.rows.current.items() if record.get("is_cover")}
        self.plan.has_cover_answers = bool(covers) and any(j.key in covers for j in self.all_jobs())

    def jobs(self, instance: Instance, scores: list[str]) -> list[Job]:
        jobs, spec = [], self.plan.spec
        for name in dict.fromkeys(spec.measures):
            repeats = spec.repeats.get(name) if isinstance(spec.repeats, dict) else spec.repeats
            work: Work = (
                TimeGeneration(instance) if name == GENERATION else Measure(instance, name, repeats)
            )
            jobs.append(Job(digest(instance.key, name, repeats, __version__), name, work, False))
        question = Question(
            instance, self.plan.task.name, self.plan.experiment.task_options, scores
        )
        for name, entrant, point, definition, variant in self._runs:
            record = entrant.record
            work = Solve(question, entrant.method, point, "k" in record.given, record.weighted)
            key = digest(instance.key, definition, variant)
            asked = (
                record.options,
                record.given,
                record.weighted,
            )  # No edit changes these harmlessly.
            slot = digest(instance.key, name, variant, asked) if entrant.watched else ""
            jobs.append(Job(key, name, work, True, entrant.watched, definition, slot))
        return jobs

    def all_jobs(self) -> Iterator[Job]:
        scores = self.plan.scores
        return (job for r in self.replicates() for job in self.jobs(r.instance, scores))

    def pending(self, retry: bool) -> Groups:
        scores = self.plan.scores
        return _in_rounds(
            filter(None, (self._remainder(job, retry) for job in self.jobs(r.instance, scores)))
            for r in self.replicates()
        )

    def _remainder(self, job: Job, retry: bool) -> Job | None:
        """The job, or only the scoring of its stored answer, or nothing."""
        record = self.rows.current.get(job.key)
        if record is None:
            return job
        if record["status"] != "ok":
            has_longer = (self.plan.spec.timeout or math.inf) > record.get("timeout", math.inf)
            return job if retry or has_longer else None
        if not isinstance(job.work, Solve):
            return None
        if not (stored := self.answers[record["answer"]]).is_intact():
            return job
        if lacking := [name for name in job.work.question.scores if name not in record]:
            work = Rescore(replace(job.work.question, scores=lacking), stored)
            return Job(job.key, job.name, work, is_method=False)
        return None

    def finish(self, job: Job, record: Record) -> None:
        if isinstance(job.work, Rescore):
            return self.rows.extend(job, record)
        for name, file in ("answer", self.answers), ("network", self.networks):
            if name in record:
                record[name] = file.add(record[name])
        self.rows.add(job, record)


def _in_rounds(networks: Iterable[Iterable[Job]]) -> Groups:
    """Changing from one user's function to another's costs a new process, so each has a round."""
    rounds: dict[str, Groups] = defaultdict(list)
    seen = set()
    for jobs in networks:
        groups: dict[str, list[Job]] = defaultdict(list)
        for job in jobs:
            if job.key not in seen:
                seen.add(job.key)
                groups[job.watched.tenant if job.watched else ""].append(job)
        if len(groups) > 1 and "" in groups:  # The rest join one, and so share its network.
            rest = groups.pop("")
            groups[next(iter(groups))][:0] = rest
        for tenant, group in groups.items():
            rounds[tenant].append(group)
    return [group for groups in rounds.values() for group in groups]
