"""Folds, restarts and solves run on a cluster's processes, and give what they give here."""

import numpy as np
import pandas as pd
import pytest

import unwritten

distributed = pytest.importorskip("distributed")


def test_a_local_dask_cluster(queens):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((200, 2)).round(3), columns=["a", "b"])
    rows["good"] = (rows.a > 0.5) ^ (rows.b > 0.4)
    unfinished = rows.head(3).assign(a="?").drop(columns="good")
    program = unwritten.learn(rows, label="good")
    jobs = {
        "folds": lambda **on: unwritten.evaluate("8.json", folds=2, **on),
        "restarts": lambda **on: unwritten.learn(rows, label="good", **on),
        "solves": lambda **on: queens.solve("20.json", n=3, seed=5, **on),
        "repair": lambda **on: queens.repair("draft.json", **on),
        "rows": lambda **on: program.solve(unfinished, **on),
    }
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        executor = client.get_executor(pure=False)
        for name, job in jobs.items():
            before = cluster.scheduler.n_tasks
            assert job(executor=executor).to_dict() == job().to_dict(), name
            assert cluster.scheduler.n_tasks > before, f"{name} sent nothing to the cluster"
