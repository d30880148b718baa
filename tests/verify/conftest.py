"""Gives each judge its programs, as a tuple of clusters, because the tools are slow to start.

A test that takes `batch` sees every program. One that takes `sample` sees every example and golden, and one in
ten of the generated programs. A batch is of one cloud, and one worker takes all of a sample's tests, so that they
share its plan.
"""

import fnmatch

import pytest
from harness import golden_sources
from support.variations import CLOUDS as GENERATED_CLOUDS
from verify.clouds import CLOUDS
from verify.programs import cloud_of, clusters_of, generated_name

BATCH_SIZES = {"batch": 50, "sample": 25}
THINNING = {"batch": 1, "sample": 10}


def pytest_addoption(parser):
    parser.addoption("--program", action="append", help="judge only this: a golden, seed-CLOUD-N or FILE.kc")
    parser.addoption(
        "--cloud", action="append", choices=list(CLOUDS), help="judge only this cloud's programs"
    )
    parser.addoption("--count", type=int, default=3, help="how many programs to generate for each cloud")
    parser.addoption("--seed", type=int, default=1, help="the first generated program")
    parser.addoption("--long", action="store_true", help="let the slowest judges see the whole sample too")


def program_names(options, cloud, thinning):
    if options.program:
        named = [
            name for each in options.program for name in fnmatch.filter(golden_sources(), each) or [each]
        ]
        return [name for name in named if cloud_of(name) == cloud]
    seeds = range(options.seed, options.seed + -(-options.count // thinning))
    generated = [generated_name(cloud, seed) for seed in seeds if cloud in GENERATED_CLOUDS]
    return [name for name in golden_sources() if cloud_of(name) == cloud] + generated


def batches(options, fixture):
    size = BATCH_SIZES[fixture]
    for cloud in options.cloud or CLOUDS:
        names = program_names(options, cloud, THINNING[fixture])
        for start in range(0, len(names), size):
            label = f"{cloud}-{start // size + 1}"
            yield pytest.param(
                names[start : start + size], id=label, marks=pytest.mark.xdist_group(fixture + label)
            )


def pytest_generate_tests(metafunc):
    for fixture in set(BATCH_SIZES) & set(metafunc.fixturenames):
        metafunc.parametrize(fixture, list(batches(metafunc.config.option, fixture)), indirect=True)


def pytest_collection_modifyitems(config, items):
    if not config.option.long:
        items[:] = [item for item in items if not item.get_closest_marker("long")]
    if config.option.program or config.option.cloud:
        items[:] = [item for item in items if set(BATCH_SIZES) & set(item.fixturenames)]


def clusters_in(request):
    return tuple(cluster for name in request.param for cluster in clusters_of(name))


batch = pytest.fixture(clusters_in, name="batch")
sample = pytest.fixture(clusters_in, name="sample")
