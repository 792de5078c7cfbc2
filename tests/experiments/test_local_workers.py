"""How jobs are shared among local workers."""

import os

from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.local import run_locally


def test_the_job_after_a_brief_one_waits_for_its_worker():
    jobs = [
        Job(key, key, lambda _: {"process": os.getpid()}, is_method=False, is_brief=key == "brief")
        for key in ("brief", "next")
    ]
    processes = {}
    run_locally([jobs], 2, None, lambda job, record: processes.update({job.key: record["process"]}))
    assert processes["brief"] == processes["next"]
