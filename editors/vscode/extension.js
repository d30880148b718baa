// Starts `kc lsp` for .kc files, and starts it again when its settings change.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("kc");
  const command = settings.get("path", "kc");
  const args = ["lsp", ...settings.get("arguments", [])];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "kc" }));
  client = new LanguageClient("kc", "kc", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run "${command} ${args.join(" ")}". Install kc, or set kc.path.`);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

/** Restarts wait for each other, so that no server is left running. */
let restarting = Promise.resolve();

function restart() {
  restarting = restarting.then(stop).then(start, start);
  return restarting;
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("kc.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("kc") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate: stop };
