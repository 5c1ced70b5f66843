// Starts `raconte lsp` for story files. All that the extension offers comes from there.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["intfic", "yack", "tagd", "ink", "yarnspinner", "scenario", "xml"];

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function activate() {
  /** @type {string} */
  const command = vscode.workspace.getConfiguration("raconte").get("path", "raconte");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("raconte", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    await vscode.window.showErrorMessage(`I can't start "${command}". Install raconte, or set raconte.path.`);
  }
}

/** @returns {Promise<void>} */
async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
