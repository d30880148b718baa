"""--catalog, and the script that refreshes the tables."""

import json
import sys

from harness import ROOT, cluster, run

MACHINES = "name\tarch\tvcpus\tmemory_mib\tgpus\taccelerator\tinterfaces\taddresses\thypervisor\r\n"


def test_a_newer_table_decides_the_output_and_the_rest_fall_back(project):
    project.write("cluster.kc", cluster(body='pool new { machine = "zz1.large", size = 1 }'))
    project.write("newer/aws/machines.tsv", MACHINES + "zz1.large\tarm64\t2\t8192\t0\t-\t3\t10\tnitro\r\n")
    project.write("newer/aws/autoscaler.tsv", "minor\trelease\n1.35\t1.35.77\n1.34\t1.34.9\n")
    builtin = project.kc("compile", "--stdout", "--target", "terraform", "cluster.kc").stdout
    assert "AL2023_x86_64" in builtin and "v1.35.77" not in builtin

    newer = project.kc("compile", "--stdout", "--target", "terraform", "--catalog", "newer", "cluster.kc")
    assert "AL2023_x86_64" not in newer.stdout and "v1.35.77" in newer.stdout
    assert "warning" not in newer.stderr


def test_a_malformed_row_is_an_error_at_its_cell_and_nothing_is_written(project):
    project.write("cluster.kc", cluster())
    project.write("newer/aws/machines.tsv", MACHINES + "zz1.large\tarm64\ttwo\t8192\t0\t-\t3\t10\tnitro\r\n")
    [found] = project.diagnostics("--catalog", "newer/", "cluster.kc")
    place = (found["rule"], found["file"], found["line"], found["column"])
    assert place == ("catalog", "newer/aws/machines.tsv", 2, 17)
    assert "vcpus" in found["message"] and "number" in found["help"]
    project.kc("compile", "--catalog", "newer", "cluster.kc", status=1)
    assert not (project / "generated").exists()


def test_a_folder_without_tables_is_refused(project):
    project.write("cluster.kc", cluster())
    project.write("newer/machines.tsv", MACHINES)
    for folder in ("newer", "absent", "cluster.kc"):
        assert "aws/machines.tsv" in project.kc("check", "--catalog", folder, "cluster.kc", status=2).stderr


def test_the_refresh_script_writes_a_folder_that_kc_reads(project):
    ranges = [{"appVersion": "1.90.x", "minK8sVersion": "1.30", "maxK8sVersion": "1.40"}]
    project.write(
        "hack/docs/compatibilitymatrix_gen/compatibility.yaml", json.dumps({"compatibility": ranges})
    )
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "upstream")
    for tag in ("v1.90.9", "v1.90.10", "v1.91.0-rc.1"):
        project.git("tag", tag)
    script = ROOT / "scripts/refresh_catalog.py"
    done = run([sys.executable, "-B", script, "--karpenter", project.path, "-o", project / "newer"])
    assert done.returncode == 0, done.stderr

    before = set((ROOT / "data/aws/karpenter.tsv").read_text().splitlines())
    after = set(project.read("newer/aws/karpenter.tsv").splitlines())
    assert {line for line in after ^ before if line[0] != "#"} == {"1.90.0\t1.90.10\t1.30\t1.40"}
    project.write("cluster.kc", cluster(body="addon karpenter {}"))
    assert "1.90.10" in project.kc("compile", "--stdout", "--catalog", "newer", "cluster.kc").stdout
