"""--catalog, and the script that refreshes the tables."""

import json
import sys

from harness import ROOT, cluster, run, write_files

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


def test_the_refresh_script_reads_removed_apis_applications_and_builds(project):
    lifecycle = "func (in *Gadget) APILifecycleRemoved() (major, minor int) {\n\treturn 1, 36\n}\n"
    pluto = [
        {"version": "toys.k8s.io/v1beta1", "kind": kind, "removed-in": "v1.40.0", "component": "k8s"}
        for kind in ("Gadget", "Widget")
    ]
    build = {
        "addonVersion": "v9.0.0-eksbuild.1",
        "compatibilities": [{"clusterVersion": each, "defaultVersion": False} for each in ("1.36", "1.35")],
    }
    product = '---\nreleases:\n  - releaseCycle: "1.90"\n    supportedK8sVersions: 1.35 - 1.36\n---\n'
    files = {
        "toys/v1beta1/zz_generated.prerelease-lifecycle.go": lifecycle,
        "toys/v1beta1/register.go": 'const GroupName = "toys.k8s.io"\n',
        "toys/v1/types.go": "type Gadget struct {}\n",
        "versions.yaml": json.dumps({"deprecated-versions": pluto}),
        "data/coredns/addon.json": json.dumps({"addonVersions": [build]}),
        "articles/aks/istio-support-policy.md": "| asm-1-90 | a | b | c | 1.34, 1.35, 1.36 | 1.20 |\n",
        **{f"products/{name}.md": product for name in ("istio", "keda", "kyverno")},
    }
    write_files(project.path, files)
    for command in (["init"], ["add", "."], ["commit", "-m", "upstream"], ["tag", "v0.36.0"]):
        project.git(*command)
    options = [
        word
        for name in ("apis", "pluto", "applications", "mesh", "builds")
        for word in (f"--{name}", project.path)
    ]
    done = run([sys.executable, "-B", ROOT / "scripts/refresh_catalog.py", *options, "-o", project / "newer"])
    assert done.returncode == 0, done.stderr

    def added(name):
        rows = set(project.read(f"newer/{name}").splitlines()) - set(
            (ROOT / "data" / name).read_text().splitlines()
        )
        return {row.replace("\t", " ") for row in rows if row[0] != "#"}

    assert added("kubernetes/removed-apis.tsv") == {
        "toys.k8s.io/v1beta1_Gadget 1.36 toys.k8s.io/v1 no",
        "toys.k8s.io/v1beta1_Widget 1.40 - no",
    }
    assert added("aws/offers.tsv") == {"coredns_v9.0.0-eksbuild.1 1.35 1.36"}
    assert added("kubernetes/applications.tsv") == {
        "asm_1.90 1.90 1.34 1.36",
        *(f"{name} 1.90 1.35 1.36" for name in ("istiod_1.90", "keda_1.90", "kyverno_3.80")),
    }
    gadget = 'manifest g { object = { apiVersion = "toys.k8s.io/v1beta1", kind = "Gadget", metadata = { name = "a" } } }'
    project.write("cluster.kc", cluster(body=gadget, version="1.36"))
    assert [each["rule"] for each in project.diagnostics("--catalog", "newer", "cluster.kc")] == [
        "manifest-api-removed"
    ]
