"""No damage to an editor's messages ends the language server, or garbles its answers."""

import json
import os
import random
import re

import pytest
from harness import cluster, run_kc
from support.editor import framed

SEEDS = int(os.environ.get("KC_LSP_SEEDS", "1"))
ROUNDS = 300
ESCAPES = [b"\\", b"\\u", b"\\ud83d", b"\\ude00", b"\\u0000", b"\\r", b"\\n", b"\\ufeff"]
NOT_TEXT = [b"\xff", b"\xf0\x9f", b"\x00"]
SYNTAX = [b'"', b"%", b"%00", b"%ff", b"/", b"-", b".5", b"9" * 18, b"{", b"]", b"Content-Length:"]
SCRAPS = [b"", *ESCAPES, *NOT_TEXT, *SYNTAX]
QUESTIONS = ["completion", "hover", "definition", "documentSymbol", "formatting", "codeAction"]


def conversation(uri):
    document = {"uri": uri}
    span = {"start": {"line": 5, "character": 3}, "end": {"line": 6, "character": 9}}
    question = {"textDocument": document, "position": span["start"], "range": span}
    text = cluster(body="# é 😀\r\n  protct = true")
    notices = {
        "didOpen": {"textDocument": {**document, "version": 1, "text": text}},
        "didChange": {"textDocument": document, "contentChanges": [{"range": span, "text": "😀"}]},
    }
    return [
        *({"method": f"textDocument/{name}", "params": params} for name, params in notices.items()),
        *({"id": name, "method": f"textDocument/{name}", "params": question} for name in QUESTIONS),
        {"method": "textDocument/didClose", "params": {"textDocument": document}},
    ]


def damaged(data, chance):
    for _ in range(chance.choice([0, 0, 1, 1, 3])):
        at = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice(SCRAPS) + data[at + chance.choice([0, 0, 1, 5, len(data)]) :]
    return data


@pytest.mark.parametrize("seed", range(SEEDS))
def test_damaged_messages_are_survived(project, seed):
    """KC_LSP_SEEDS=100 is a long run."""
    chance = random.Random(seed)
    stream = [framed({"id": "first", "method": "initialize"})]
    for message in conversation((project / "main.kc").as_uri()) * ROUNDS:
        frame = framed(damaged(json.dumps(message).encode(), chance))
        header, body = frame.split(b"\r\n", 1)
        stream.append((damaged(header, chance) if chance.random() < 0.05 else header) + b"\r\n" + body)
    # The spaces fill a last message whose length was made too long.
    stream += [b" " * 10_000, framed({"id": "last", "method": "shutdown"}), framed({"method": "exit"})]

    printed = run_kc("lsp", input=b"".join(stream), cwd=project.path).stdout.encode()
    before, *parts = re.split(rb"Content-Length: (\d+)\r\n\r\n", printed)
    assert before == b"" and [int(length) for length in parts[::2]] == [len(body) for body in parts[1::2]]
    answers = [json.loads(body) for body in parts[1::2]]
    assert {each["id"] for each in answers if "result" in each} >= {"first", *QUESTIONS, "last"}
    assert {each["error"]["code"] for each in answers if "error" in each} == {-32700, -32600, -32601, -32602}
