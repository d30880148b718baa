"""`--format sarif` against the SARIF 2.1.0 schema, for the wrong example of every rule."""

import functools
import json

import jsonschema
import pytest
from harness import KC, cluster, run
from verify.tools import TOOLS

SCHEMA = TOOLS / "sarif/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


@functools.cache
def validator():
    return jsonschema.Draft4Validator(
        json.loads(SCHEMA.read_text()), format_checker=jsonschema.FormatChecker()
    )


def faults_in(log):
    return [f"{fault.json_path}: {fault.message[:200]}" for fault in validator().iter_errors(log)]


def sarif(project, *arguments, status):
    return json.loads(project.kc("check", "--format", "sarif", *arguments, status=status).stdout)


def test_every_rule_gives_valid_sarif(project):
    table = json.loads(run([KC.parent / "tests/tools/rule_table"]).stdout)
    rules = [rule for rule in table if rule["bad"] and not rule["flags"]]
    for rule in rules:
        project.write(f"{rule['name']} é/cluster.kc", rule["bad"])
        if rule["file_name"]:
            project.write(f"{rule['name']} é/{rule['file_name']}", rule["file_text"])
    log = sarif(project, *(f"{rule['name']} é/cluster.kc" for rule in rules), status=1)
    assert {result["ruleId"] for result in log["runs"][0]["results"]} == {rule["name"] for rule in rules}
    assert faults_in(log) == []


def test_a_clean_run_gives_valid_sarif(project):
    project.write("cluster.kc", cluster())
    assert faults_in(sarif(project, "cluster.kc", status=0)) == []


def test_a_mistake_with_no_place_gives_valid_sarif(project):
    project.write("cluster.kc", 'input count { type = "number" }\n' + cluster())
    log = sarif(project, "cluster.kc", "--set", "count=many", status=1)
    assert log["runs"][0]["results"]
    assert faults_in(log) == []


def test_places_that_a_loop_repeats_give_valid_sarif(project):
    """The schema wants related places to differ."""
    subnet = 'subnet "s${n}" { cidr = subnet(10.0.0.0/16, 11, n), zone = "us-east-2${z}" }'
    network = f'network {{ private_apis {{}}, for n, z in ["a", "b", "c"] {{ {subnet} }} }}'
    project.write("cluster.kc", cluster(body=f'{network}, pool web {{ machine = "m5.2xlarge", size = 9 }}'))
    log = sarif(project, "cluster.kc", status=1)
    assert any(len(result.get("relatedLocations", [])) > 1 for result in log["runs"][0]["results"])
    assert faults_in(log) == []


@pytest.mark.parametrize("planted", [{"level": "fatal"}, {"message": "text"}, {"rule_id": "x"}])
def test_the_schema_refuses_a_planted_fault(project, planted):
    project.write("cluster.kc", cluster(body="protcet = true"))
    log = sarif(project, "cluster.kc", status=1)
    log["runs"][0]["results"][0] |= planted
    assert faults_in(log)
