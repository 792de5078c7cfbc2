"""Random LFR requests, most of them impossible, and a reader of the advice in a refusal."""

import ast
import re

import numpy as np


def random_request(rng, most_nodes=1500):
    def between(low, high):
        return int(np.exp(rng.uniform(np.log(low), np.log(high))))

    def sometimes(chance, **options):
        return options if rng.random() < chance else {}

    n = between(30, most_nodes)
    request = {"n": n, "mixing": round(float(np.clip(rng.uniform(-0.05, 1.05), 0, 1)), 2)}
    kind = rng.random()
    if kind < 0.7:
        request |= sometimes(0.85, mean_degree=between(10, 600) / 10)
        request |= sometimes(0.7, max_degree=between(8, min(1.2 * n, 1000)))
        request |= sometimes(0.6, gamma=round(rng.uniform(1, 3.5), 1))
        request |= sometimes(0.15, directed=True)
    elif kind < 0.77:
        request["degrees"] = (2 * rng.integers(1, between(3, min(n / 3, 30)), n)).tolist()
    else:
        request["base"] = str(rng.choice(["ba", "ev"]))
        request |= sometimes(0.6, m=between(1, 40)) or {"mean_degree": between(1, 60)}
    if rng.random() < 0.1:
        count = between(1, 12)
        request["community_sizes"] = (
            1 + rng.multinomial(n - count, rng.dirichlet([2] * count))
        ).tolist()
    else:
        request |= sometimes(0.4, min_community=between(3, min(n, 400)))
        request |= sometimes(0.4, max_community=between(8, min(n, 1000)))
        request |= sometimes(0.3, size_exponent=round(rng.uniform(1, 3), 1))
        request |= sometimes(0.1, hub_community=True)
        request |= sometimes(0.15, overlapping_nodes=between(2, 1.3 * n), memberships=between(2, 9))
    if rng.random() < 0.3:
        request["weight_mixing"] = round(rng.random(), 2)
        request |= sometimes(0.4, weight_exponent=round(rng.uniform(0, 4), 1))
    return request


def advised_changes(message):
    """Each change that the message says works, read as printed. None leaves an option out."""
    changes = []
    for sentence in re.findall(r" works (with.*?)\.(?: |$)", message):
        given, _, dropped = sentence.partition("without ")
        pairs = re.findall(r"(\w+)=([\w.+-]+)", given)
        change = {name: ast.literal_eval(value) for name, value in pairs}
        changes.append(change | dict.fromkeys(filter(None, re.split(", | and ", dropped))))
    return changes


def followed(request, change):
    return {name: value for name, value in (request | change).items() if value is not None}
