// Prints, for each file named, every character's innermost scope as VS Code's own tokenizer gives it, and
// whether anything is still open at the end. Usage: node scopes.js GRAMMAR FILE...
"use strict";

const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

function scopesIn(grammar, text) {
  let state = textmate.INITIAL;
  const scopes = text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap((token) => Array(token.endIndex - token.startIndex).fill(token.scopes.at(-1)));
  });
  return { scopes, open: state.depth > 1 };
}

async function main([path, ...files]) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(path, "utf8"), path),
  });
  const grammar = await registry.loadGrammar("source.kc");
  const found = files.map((file) => [file, scopesIn(grammar, fs.readFileSync(file, "utf8"))]);
  console.log(JSON.stringify(Object.fromEntries(found)));
}

main(process.argv.slice(2));
