// wasm-bindgen's module serves one instance of the engine for ever, and offers no way to give it further imports.
// Inside a function, it serves a new one at each call, and what is left of the old one cannot reach that.

const EXPORT = /^export (?:class|function) (\w+)/gm;

/** Gives the module that static/bindings.d.ts describes. @param {string} source */
export function restartable(source) {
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
