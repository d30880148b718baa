"""Child modules, state backends and adopt. tests/verify/test_adoption.py has the real Terraform judge them."""

import re

import pytest
from harness import cluster


def compiled(project, body):
    project.write("cluster.kc", cluster(body=body))
    project.kc("compile", "cluster.kc")
    return {path: re.sub(r" +", " ", text.decode()) for path, text in project.files("generated/demo").items()}


def rules(project, body):
    project.write("cluster.kc", cluster(body=body))
    return [each["rule"] for each in project.diagnostics("cluster.kc")]


def test_a_child_module_configures_no_provider(project):
    files = compiled(project, 'terraform { module = true }, in_cluster = "separate"')
    assert [path for path, text in files.items() if 'provider "' in text] == []
    assert 'output "kubernetes_connection"' in files["terraform-in-cluster/outputs.tf"]
    assert 'region = "us-east-2"' in files["terraform/README.md"]


def test_a_child_module_declares_no_variable_that_only_its_provider_uses(project):
    body = "terraform { module = true }, account = input.account, tags = { team = input.team }"
    project.write("cluster.kc", "input account {}\ninput team {}\n" + cluster(body=body))
    project.kc("compile", "cluster.kc")
    variables = project.files("generated/demo")["terraform/variables.tf"].decode()
    assert re.findall(r'variable "(\w+)"', variables) == ["team"]


@pytest.mark.parametrize("spelling", ['{ gcs = { bucket = "b" } }', '{ type = "gcs", bucket = "b" }'])
def test_spellings_of_a_backend(project, spelling):
    files = compiled(project, f"terraform {{ backend = {spelling} }}")
    assert 'backend "gcs" {\n bucket = "b"\n }' in files["terraform/backend.tf"]


@pytest.mark.parametrize(
    ("backend", "second"),
    [
        ('s3 = { bucket = "b", key = "eks/demo.tfstate" }', 'key = "eks/demo-in-cluster.tfstate"'),
        ('gcs = { bucket = "b" }', 'prefix = "in-cluster"'),
        ('gcs = { bucket = "b", prefix = "demo/" }', 'prefix = "demo-in-cluster/"'),
        (
            'cloud = { organization = "o", workspaces = { name = "demo" } }',
            'workspaces {\n name = "demo-in-cluster"',
        ),
        (
            'http = { address = "https://h/demo", lock_address = "https://h/demo/lock" }',
            '"https://h/demo-in-cluster/lock"',
        ),
    ],
)
def test_the_second_root_has_a_state_of_its_own(project, backend, second):
    files = compiled(project, f'in_cluster = "separate", terraform {{ backend = {{ {backend} }} }}')
    assert second in files["terraform-in-cluster/backend.tf"]
    assert "in-cluster" not in files["terraform/backend.tf"]


def test_clusters_of_two_files_cannot_share_a_state(project):
    body = 'terraform { backend = { s3 = { bucket = "BUCKET", key = "k" } } }'
    project.write("a.kc", cluster("a", body))
    project.write("b.kc", cluster("b", body))
    assert [each["rule"] for each in project.diagnostics(".", command="compile")] == ["shared-state"]
    assert sorted(project.files()) == ["a.kc", "b.kc"]
    project.write("b.kc", cluster("b", body.replace("BUCKET", "other")))
    assert project.diagnostics(".") == []


def test_terraform_moves_what_pulumi_imports(project):
    files = compiled(
        project, 'adopt "aws_vpc.this" { from = "module.n[\\"a\\"].aws_vpc.v[0]", id = "vpc-1" }'
    )
    assert files["terraform/adopted.tf"].endswith(
        'moved {\n from = module.n["a"].aws_vpc.v[0]\n to = aws_vpc.this\n}\n'
    )
    assert "import {" not in files["terraform/adopted.tf"]
    assert 'import: "vpc-1"' in files["pulumi/index.js"]


def test_an_id_stays_text(project):
    files = compiled(project, 'adopt "aws_vpc.this" { id = "$${a}\\"" }')
    assert 'id = "$${a}\\""' in files["terraform/adopted.tf"]


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ('terraform { module = true, backend = "s3" }', "field-not-applicable"),
        ('targets = "pulumi", terraform { module = true }', "field-not-applicable"),
        ('terraform { backend = { bucket = "b" } }', "backend-form"),
        ('terraform { backend = "s3\\" {" }', "backend-form"),
        ('terraform { backend = { s3 = { "a b" = 1 } } }', "backend-form"),
        ('terraform { backend = { remote = { workspaces = "w" } } }', "backend-form"),
        ('adopt "aws_vpc.this" {}', "missing-field"),
        ('adopt "aws_vpc.this" { from = "aws_subnet.main" }', "adopt-address"),
        ('adopt "aws_vpc.this" { from = "data.aws_vpc.main" }', "adopt-address"),
        ('adopt "aws_vpc.this" { from = "aws_vpc.main[\\"$${x}\\"]" }', "adopt-address"),
        ('adopt "aws_vpc.this" { from = "aws_vpc.main[\\"" }', "adopt-address"),
        ('adopt "aws_vpc.this" { from = "aws_vpc.main[]" }', "adopt-address"),
        ('adopt "aws_vpc.this" { from = "aws_vpc.this" }', "adopt"),
        ('targets = "pulumi", adopt "aws_vpc.this" { from = "aws_vpc.main" }', "field-not-applicable"),
        ('adopt "aws_subnet.private_a" { id = "s" }, adopt "aws_subnet.private_b" { id = "s" }', "adopt"),
        (
            'in_cluster = "gitops", namespace shop {}, adopt "Namespace.shop" { id = "shop" }',
            "adopt",
        ),
    ],
)
def test_refusals(project, body, rule):
    assert rules(project, body) == [rule]
