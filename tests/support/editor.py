"""A small client of `kc lsp`. In the texts that it takes, ‸ marks the cursor."""

import json
import re
import subprocess
import threading

from harness import ENVIRONMENT, KC, TODAY

CURSOR = "‸"
SNIPPETS = {"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def lines_of(text):
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*$", text)


def position_of(text, index):
    *above, last = re.split(r"\r\n|\r|\n", text[:index])
    return {"line": len(above), "character": len(last.encode("utf-16-le")) // 2}


def index_of(text, position):
    lines = lines_of(text)
    line = lines[position["line"]].rstrip("\r\n").encode("utf-16-le")
    assert 2 * position["character"] <= len(line)
    return len("".join(lines[: position["line"]]) + line[: 2 * position["character"]].decode("utf-16-le"))


def covered(text, span):
    return text[index_of(text, span["start"]) : index_of(text, span["end"])]


def edited(text, edit):
    span = edit["range"]
    return text[: index_of(text, span["start"])] + edit["newText"] + text[index_of(text, span["end"]) :]


class Editor:
    def __init__(self, folder, *flags, capabilities=None, initialize=True):
        self.folder = folder
        self.server = subprocess.Popen(
            [KC, "lsp", "--today", TODAY, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=ENVIRONMENT,
        )
        self.watchdog = threading.Timer(300, self.server.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.published = {}
        self.calls = []
        self.texts = {}
        self.count = 0
        if initialize:
            self.capabilities = self.ask("initialize", capabilities=capabilities or {})["capabilities"]
            self.tell("initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        """Requires a clean end, which under the sanitizers means that nothing leaked."""
        try:
            if not failure:
                assert self.ask("shutdown") is None
                self.tell("exit")
                assert self.server.wait() == 0
        finally:
            self.stop()

    def stop(self):
        self.watchdog.cancel()
        self.server.kill()
        self.server.communicate()

    def write(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def read(self):
        header = self.server.stdout.readline()
        assert header.startswith(b"Content-Length: "), f"{header}; status {self.server.wait()}"
        assert self.server.stdout.readline() == b"\r\n"
        message = json.loads(self.server.stdout.read(int(header.split()[1])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
        elif "method" in message:
            self.calls.append(message)
        return message

    def response(self):
        while "method" in (message := self.read()):
            pass
        return message

    def tell(self, method, **params):
        self.write(framed({"method": method, "params": params}))

    def request(self, method, **params):
        self.count += 1
        self.write(framed({"id": self.count, "method": method, "params": params}))
        answer = self.response()
        assert answer["id"] == self.count, answer
        return answer

    def ask(self, method, **params):
        answer = self.request(method, **params)
        assert "error" not in answer, answer
        return answer["result"]

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def type(self, text, name="main.kc"):
        """Opens the document, or changes it. Gives the parameters of a request at its cursor."""
        uri = self.uri(name)
        position = position_of(text, max(text.find(CURSOR), 0))
        text = text.replace(CURSOR, "")
        self.count += 1
        document = {"uri": uri, "version": self.count}
        if uri in self.texts:
            self.tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            language = "yaml" if name.endswith(".yaml") else "kc"
            self.tell("textDocument/didOpen", textDocument={**document, "languageId": language, "text": text})
        self.texts[uri] = text
        return {"textDocument": {"uri": uri}, "position": position}

    def close(self, name):
        del self.texts[self.uri(name)]
        self.tell("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def at_cursor(self, method, text, name="main.kc"):
        return self.ask(f"textDocument/{method}", **self.type(text, name))

    def actions(self, span, name="main.kc", **context):
        document = {"uri": self.uri(name)}
        return self.ask("textDocument/codeAction", textDocument=document, range=span, context=context)

    def diagnostics(self, name="main.kc"):
        """The server publishes what is pending before it answers a request for code actions."""
        self.actions({"start": {"line": 0, "character": 0}}, "untitled:absent")
        return self.published.get(self.uri(name), [])

    def rules(self, name="main.kc"):
        return [each["code"] for each in self.diagnostics(name)]

    def offers(self, text, name="main.kc"):
        return {item["label"]: item for item in self.at_cursor("completion", text, name)["items"]}

    def fixes(self, name="main.kc"):
        """The edits that are offered for the first diagnostic, by title."""
        actions = self.actions(self.diagnostics(name)[0]["range"], name)
        return {each["title"]: each["edit"]["changes"][self.uri(name)][0] for each in actions}
