// Activates the extension named, with stand-ins for VS Code and its client, then changes kc.path to a program
// that is missing. Prints what the extension did.
"use strict";

const { spawnSync } = require("node:child_process");
const Module = require("node:module");

const done = [];
const settings = { arguments: ["--set", "a=b"] };
let changed;

const vscode = {
  commands: { registerCommand: (name) => done.push(`command ${name}`) },
  window: { showErrorMessage: (message) => done.push(message) },
  workspace: {
    getConfiguration: () => ({ get: (name, fallback) => settings[name] ?? fallback }),
    onDidChangeConfiguration: (listener) => (changed = listener),
  },
};

class LanguageClient {
  constructor(id, name, server) {
    this.server = server;
  }

  async start() {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: {} });
    const input = `Content-Length: ${body.length}\r\n\r\n${body}`;
    const { stdout } = spawnSync(this.server.command, this.server.args, { input, encoding: "utf8" });
    done.push(`started ${JSON.parse(stdout.split("\r\n\r\n")[1]).result.serverInfo.name}`);
    this.running = true;
  }

  isRunning = () => this.running;
  stop = async () => done.push("stopped");
}

const standIns = { vscode, "vscode-languageclient/node": { LanguageClient } };
const load = Module._load;
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);

async function main() {
  await require(process.argv[2]).activate({ subscriptions: [] });
  settings.path = "./absent";
  await changed({ affectsConfiguration: (section) => section === "kc" });
  console.log(JSON.stringify(done));
}

main();
