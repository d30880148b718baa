"""Reads a node's user data with a real parser for its form, and gives what the node would register with."""

import base64
import email
import email.policy
import functools
import json
import re
import shlex
import subprocess
import tomllib
from dataclasses import dataclass, field

import yaml
from verify.nodes import parse_taint
from verify.tools import HERE, Rejected, command_of, run_tool, sealed_environment

EC2_LIMIT_BYTES = 16384


@dataclass
class Boot:
    users_own: bool = False  # kc adds nothing to it, so it is not read
    windows: bool = False
    joins: bool = False  # it names the cluster's endpoint
    labels: dict = field(default_factory=dict)
    taints: set = field(default_factory=set)

    def add_flags(self, flags):
        for name, _, value in (flag.partition("=") for flag in flags):
            if name == "--node-labels":
                self.labels |= dict(label.split("=", 1) for label in value.split(","))
            elif name == "--register-with-taints":
                self.taints |= set(map(parse_taint, value.split(",")))


@functools.cache
def powershell():
    """It is slow to start, so one process parses every script. It ends when its input closes."""
    command = command_of("pwsh", "-NoProfile", "-NonInteractive", "-File", HERE / "parse.ps1")
    return subprocess.Popen(command, env=sealed_environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def read_powershell(text, boot):
    boot.windows = True
    script = re.fullmatch(r"<powershell>\n(.*)</powershell>\n", text, re.DOTALL)
    if not script or "</powershell>" in script[1]:
        raise ValueError("it is not one <powershell> element")
    powershell().stdin.write(base64.b64encode(script[1].encode()) + b"\n")
    powershell().stdin.flush()
    parsed = json.loads(powershell().stdout.readline())
    if parsed["errors"]:
        raise ValueError(f"PowerShell: {parsed['errors']}")
    for words in parsed["commands"]:
        if words[0].endswith("Start-EKSBootstrap.ps1"):
            read_bootstrap(words, "-APIServerEndpoint", "-KubeletExtraArgs", boot)


def read_bootstrap(words, endpoint, extra, boot):
    boot.joins = endpoint in words
    if extra in words:
        boot.add_flags(words[words.index(extra) + 1].split())


def read_shell(text, boot):
    if re.match(r"#!.*\b(ba)?sh\b", text):
        run_tool("bash", "-n", stdin=text)
    for line in re.findall(r"(?m)^/etc/eks/bootstrap\.sh .*", text.replace("\\\n", "")):
        read_bootstrap(shlex.split(line), "--apiserver-endpoint", "--kubelet-extra-args", boot)


def read_node_config(text, boot):
    for config in filter(None, yaml.safe_load_all(text)):
        if (config["apiVersion"], config["kind"]) != ("node.eks.aws/v1alpha1", "NodeConfig"):
            raise ValueError("nodeadm reads only a NodeConfig")
        cluster = config["spec"].get("cluster", {})
        boot.joins |= {"name", "apiServerEndpoint", "certificateAuthority", "cidr"} <= set(cluster)
        boot.add_flags(config["spec"].get("kubelet", {}).get("flags", []))


PART_READERS = {
    "application/node.eks.aws": read_node_config,
    "text/x-shellscript": read_shell,
    "text/cloud-boothook": read_shell,
    "text/cloud-config": lambda text, boot: yaml.safe_load(text),
}


def read_mime(text, boot):
    for part in email.message_from_bytes(text.encode(), policy=email.policy.strict).walk():
        if not part.is_multipart():
            PART_READERS[part.get_content_type()](part.get_payload(decode=True).decode(), boot)


def read_bottlerocket(text, boot):
    settings = tomllib.loads(text)["settings"].get("kubernetes", {})
    boot.joins = {"cluster-name", "api-server", "cluster-certificate"} <= set(settings)
    boot.labels |= settings.get("node-labels", {})
    for key, values in settings.get("node-taints", {}).items():
        boot.taints |= {
            parse_taint(f"{key}={value}") for value in ([values] if isinstance(values, str) else values)
        }


def read_text(text):
    boot = Boot()
    if len(text.encode()) > EC2_LIMIT_BYTES:
        raise Rejected(f"user data of {len(text.encode())} bytes is more than EC2 takes")
    is_mime = re.match(r"MIME-Version:|Content-Type:", text)
    reader = read_powershell if text.startswith("<") else read_mime if is_mime else read_bottlerocket
    try:
        reader(text, boot)
    except (ValueError, KeyError, AttributeError, yaml.YAMLError) as error:
        raise Rejected(f"bad user data: {error!r}\n{text}") from error
    return boot


def read_user_data(encoded):
    return read_text(base64.b64decode(encoded, validate=True).decode()) if encoded else Boot()
