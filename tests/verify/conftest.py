"""Gives each judge its programs.

A test that takes `program` runs for each one, and gets its clusters. A test that takes `batch` gets the clusters
of many programs at once, for tools that are slow to start; in a long run, these see every program.
"""

import pytest
from harness import golden_sources
from verify.programs import CLOUD_MARKS, clusters_of, generated_name

BATCH_SIZE = 64
QUICK_COUNT = 10
# Of the generated programs, one in so many meets the judges that take a program at a time.
THINNING = 10


def pytest_addoption(parser):
    parser.addoption("--count", type=int, help="judge this many generated programs a cloud, and no golden")
    parser.addoption("--seed", type=int, default=1, help="the first generated program")
    parser.addoption(
        "--cloud", action="append", choices=list(CLOUD_MARKS), help="generate only for this cloud"
    )


def program_names(options, step):
    count = options.count or QUICK_COUNT
    seeds = range(options.seed, options.seed + -(-count // step))
    generated = [generated_name(cloud, seed) for cloud in options.cloud or CLOUD_MARKS for seed in seeds]
    return generated if options.count else [*golden_sources(), *generated]


def pytest_generate_tests(metafunc):
    options = metafunc.config.option
    if "program" in metafunc.fixturenames:
        # One worker takes all of a program's tests, so that they share its plan.
        names = program_names(options, THINNING)
        grouped = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
        metafunc.parametrize("program", grouped, indirect=True)
    if "batch" in metafunc.fixturenames:
        names = program_names(options, 1)
        batches = [names[start : start + BATCH_SIZE] for start in range(0, len(names), BATCH_SIZE)]
        metafunc.parametrize(
            "batch", batches, ids=[f"{each[0]}..{each[-1]}" for each in batches], indirect=True
        )


def pytest_collection_modifyitems(config, items):
    if config.option.count:
        items[:] = [item for item in items if {"program", "batch"} & set(item.fixturenames)]


@pytest.fixture
def program(request):
    return clusters_of(request.param)


@pytest.fixture
def batch(request):
    return [cluster for name in request.param for cluster in clusters_of(name)]
