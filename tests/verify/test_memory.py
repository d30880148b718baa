"""The peak memory of the optimised kc, which the sanitizers of `make test` would hide."""

from harness import ROOT, run_kc

EXAMPLE = (ROOT / "examples/eks-karpenter.kc").read_text()


def peak_megabytes(source, *flags):
    report = source.with_name("peak")
    run_kc("compile", *flags, source, prefix=("time", "-f", "%M", "-o", report))
    return int(report.read_text()) * 1024 / 1e6


def test_one_cluster_is_checked_in_8_megabytes(tmp_path):
    source = tmp_path / "cluster.kc"
    source.write_text(EXAMPLE)
    run_kc("compile", source)
    assert peak_megabytes(source, "--check") <= 8


def test_a_thousand_clusters_compile_in_64_megabytes(tmp_path):
    before, _, body = EXAMPLE.partition("\ncluster ci-agents")
    source = tmp_path / "fleet.kc"
    source.write_text(before + "".join(f"\ncluster c{n}{body}" for n in range(1000)))
    assert peak_megabytes(source) < 64
    assert len(list(tmp_path.glob("generated/*/kc.lock"))) == 1000
