"""Asks the providers what their schemas do not tell: what an absent argument comes to, and which ones replace.

Terraform validates a configuration before it plans, and no valid one has every block. So this speaks the plugin
protocol (tfplugin5.proto of hashicorp/terraform) itself, and plans the creation of each block twice: with
nothing in it, and with every argument unknown.
"""

import json

import grpc
import msgpack
from harness import ROOT
from verify.clouds import CLOUDS
from verify.schemas import block_of
from verify.terraform import Provider

TABLE = ROOT / "data/provider-plans.tsv"
HEADER = """\
# Written by tests/verify/provider_plans.py (make provider-table) from the plans of the pinned providers.
# absent   what an argument that is left out comes to: a default, in JSON; `kept`, the value that it had; or "-", nothing
# changed  `replaces` if another value replaces the resource; "-" if it does not, or if only some values do
type\tpath\tabsent\tchanged
"""
UNKNOWN = msgpack.ExtType(0, b"\0")
SETTINGS = {
    "aws": {"region": "us-east-2", "skip_credentials_validation": True, "skip_requesting_account_id": True},
    "azurerm": {"use_cli": False, "resource_provider_registrations": "none"},
    "google": {
        "access_token": "dummy",
        "project": "example",
        "region": "us-central1",
        "zone": "us-central1-a",
    },
}
BYTES_FIELD = 2


def encode(*fields):
    """A protobuf message, from (number, bytes) pairs."""
    out = bytearray()
    for number, data in fields:
        out.append(number << 3 | BYTES_FIELD)
        size = len(data)
        while size > 127:
            out.append(size & 127 | 128)
            size >>= 7
        out += bytes([size]) + data
    return bytes(out)


def decode(data):
    """The (number, value) pairs of a message that has only numbers and bytes."""
    at = 0

    def number():
        nonlocal at
        value = shift = 0
        while True:
            value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
            if data[at - 1] < 128:
                return value

    while at < len(data):
        key, value = number(), number()
        if key & 7 == BYTES_FIELD:
            value, at = data[at : at + value], at + value
        yield key >> 3, value


def dynamic(value):
    return encode((1, msgpack.packb(value)))


def members(block):
    """Each member's schema, and its own block if it has one. A list of objects is a block to those who write it."""
    for name, nested in block.get("block_types", {}).items():
        yield name, nested | {"optional": True, "required": nested.get("min_items")}, nested["block"]
    for name, attribute in block.get("attributes", {}).items():
        kind, inner = attribute.get("type"), None
        if isinstance(kind, list) and kind[0] in ("list", "set") and kind[1][0] == "object":
            inner = {
                "attributes": {key: {"type": each, "optional": True} for key, each in kind[1][1].items()}
            }
        yield name, attribute, inner


def is_writable(schema):
    return schema.get("optional") or schema.get("required")


def configuration(block, steps, filling):
    """The blocks on the way to `steps` and the required ones. The last has `filling` in its optional arguments."""
    value = {}
    for name, schema, inner in members(block):
        single = schema.get("nesting_mode") == "single"
        on_way = steps is not None and steps[:1] == [name]
        if inner is not None and (on_way or schema.get("required")):
            nested = configuration(inner, steps[1:] if on_way else None, filling)
            value[name] = nested if single else [nested]
        elif inner is not None:
            value[name] = [] if "block" in schema and not single else None
        elif schema.get("required"):
            value[name] = UNKNOWN
        else:
            value[name] = filling if steps == [] and is_writable(schema) and name != "id" else None
    return value


class Plugin:
    def __init__(self, name):
        self.name = name
        self.start()

    def start(self):
        self.server = Provider(self.name)
        limit = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        self.channel = grpc.insecure_channel(f"unix:{self.server.attachment['Addr']['String']}", limit)
        self.protocol = self.server.attachment["ProtocolVersion"]
        self.call("GetSchema" if self.protocol == 5 else "GetProviderSchema")
        blank = configuration(block_of(f"provider.{self.name}"), None, None)
        settings = dynamic(blank | SETTINGS.get(self.name, {}))
        self.call("Configure" if self.protocol == 5 else "ConfigureProvider", (2, settings))

    def call(self, method, *fields):
        return list(
            decode(self.channel.unary_unary(f"/tfplugin{self.protocol}.Provider/{method}")(encode(*fields)))
        )

    def plan(self, type_name, wanted):
        """The planned value and the paths that replace, or None. Some plans assume a validated configuration."""
        fields = (1, type_name.encode()), (2, dynamic(None)), (3, dynamic(wanted)), (4, dynamic(wanted))
        try:
            answer = self.call("PlanResourceChange", *fields)
        except grpc.RpcError:
            self.server.stop()
            self.start()
            return None
        planned = [msgpack.unpackb(dict(decode(value))[1]) for number, value in answer if number == 1]
        replacing = [path_in(value) for number, value in answer if number == 2]
        return (planned[0], replacing) if planned and planned[0] else None


def path_in(message):
    steps = [dict(decode(step)) for _, step in decode(message)]
    return [step[1].decode() for step in steps if 1 in step]


def paths_of_blocks(block, steps):
    yield steps, block
    for name, schema, inner in members(block):
        if inner is not None and is_writable(schema) and name != "timeouts":
            yield from paths_of_blocks(inner, [*steps, name])


def inside(value, steps):
    for step in steps:
        value = value.get(step) if isinstance(value, dict) else None
        value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def absence(name, schema, inner, planned):
    """A default that comes from the provider's own settings is no fact of the type."""
    if schema.get("required"):
        return "-"
    if isinstance(planned, msgpack.ExtType) or (
        schema.get("computed") and name in ("project", "region", "zone")
    ):
        return "kept"
    if inner is None and isinstance(planned, (str, int, float)):
        return json.dumps(planned) if planned else "-"
    return "kept" if schema.get("computed") else "-"


def rows_of(plugin, type_name, unanswered):
    whole = block_of(type_name)
    for steps, block in paths_of_blocks(whole, []):
        empty, full = (plugin.plan(type_name, configuration(whole, steps, each)) for each in (None, UNKNOWN))
        if not empty:
            unanswered.append(".".join([type_name, *steps]))
        planned, replacing = inside(empty[0], steps) if empty else {}, (full or empty or (None, []))[1]
        for name, schema, inner in members(block):
            path = [*steps, name]
            present = plugin.plan(type_name, configuration(whole, path, None)) if inner is not None else None
            replaces = path in (present[1] if present else replacing)
            facts = [absence(name, schema, inner, planned.get(name)), "replaces" if replaces else "-"]
            if is_writable(schema) and path != ["id"] and facts != ["-", "-"]:
                yield "\t".join([type_name, ".".join(path), *facts]) + "\n"


def derive():
    """The table, and the blocks for which a provider gave no plan. Those have only what the schema says."""
    rows, unanswered = [], []
    types = {line.partition("\t")[0] for line in (ROOT / "data/providers.tsv").read_text().splitlines()}
    for provider in [*(cloud.PROVIDER for cloud in CLOUDS.values()), "helm", "random"]:
        plugin = Plugin(provider)
        for name in sorted(each for each in types if each.startswith(f"{provider}_")):
            rows += rows_of(plugin, name, unanswered)
        plugin.server.stop()
    return HEADER + "".join(sorted(rows)), unanswered


if __name__ == "__main__":
    table, blocks = derive()
    TABLE.write_text(table)
    print("No plan for these, of which the table has only what the schema says:", *blocks)
