// Starts the page that `raconte export` writes.

import { loadEngine } from "../raconte.js";
import { byId, embedded, embeddedEngine, make } from "./dom.js";
import { Edition } from "./edition.js";

try {
  const unpacked = new Response(new Blob([embedded("pack")]).stream().pipeThrough(new DecompressionStream("gzip")));
  /** @type {[WebAssembly.Module, import("./edition.js").Pack]} */
  const [engine, pack] = await Promise.all([loadEngine(embeddedEngine()), unpacked.json()]);
  const home = `${location.pathname.replace(/index\.html$/, "")}#${pack.sources.main}`;
  new Edition(engine, pack, JSON.parse(byId("media").textContent ?? ""), { home, isDraft: false }).player.start();
} catch (error) {
  byId("log").append(make("p", { role: "alert" }, `This story could not start. It needs a recent browser. (${error})`));
}
