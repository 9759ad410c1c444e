// Adapts the module that wasm-bindgen writes.
import { readFileSync, writeFileSync } from "node:fs";
import { withImportNames } from "./wasm.js";

const EXPORT = /^export (?:class|function) (\w+)/gm;

/** Both files are changed in place. @param {string} bindings @param {string} engine */
export function adaptBindings(bindings, engine) {
  // Each import's name ends in a hash, which both files would carry and which does not compress.
  /** @type {Map<string, string>} */
  const names = new Map();
  /** @param {string} _ @param {string} name */
  const shorten = (_, name) => {
    names.set(name, names.get(name) ?? `_${names.size.toString(36)}`);
    return `${names.get(name)}`;
  };
  writeFileSync(engine, withImportNames(readFileSync(engine), shorten));
  const source = readFileSync(bindings, "utf8").replace(/\b__wb\w+(?=:)/g, (name) => names.get(name) ?? name);
  writeFileSync(bindings, restartable(source));
}

/**
 * The module serves one instance of the engine for ever, and offers no way to give it further imports. Inside a
 * function it serves a new one at each call, which what is left of the old one cannot reach. See static/bindings.d.ts.
 * @param {string} source
 */
function restartable(source) {
  const names = [...source.matchAll(EXPORT)].map((match) => match[1]);
  const current = names.map((name) => `current${name}`);
  return `let ${current};
    export { ${names.map((name) => `current${name} as ${name}`)} };
    export async function instantiate(source, supply, guard) {
      ${source.replace(/^export \{.*/m, "").replace(/^export /gm, "")}
      const imports = new Proxy(__wbg_get_imports(), { get: (own, name) => (own[name] ??= supply(name)) });
      const { instance, module } = await __wbg_load(await source, imports);
      __wbg_finalize_init({ exports: guard(instance.exports) }, module);
      [${current}] = [${names}];
      return { instance, module };
    }`;
}
