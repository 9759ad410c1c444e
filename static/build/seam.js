// wasm-split joins the two parts by thousands of names, which compress badly. This leaves the first part none of them.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import {
  customSection,
  ELEMENT,
  EXPORT,
  encode,
  KIND,
  reader,
  section,
  TABLE,
  withImportNames,
  withSections,
} from "./wasm.js";

const [FUNCREF, I32_CONST, END] = [0x70, 0x41, 0x0b];

/** Placeholders are named after their slots and come in that order, so static/loader.ts can count them instead. */
function withNamelessPlaceholders(/** @type {Buffer} */ wasm, /** @type {string} */ namespace) {
  let slot = 0;
  return withImportNames(wasm, (module, name) => {
    if (module !== namespace) return name;
    if (name !== `${slot++}`) throw new Error(`wasm-split has put the placeholder ${name} out of order`);
    return "";
  });
}

/** @param {Buffer} wasm */
function exportsOf(wasm) {
  const read = reader(section(wasm, EXPORT));
  const next = () => ({ name: `${read.block()}`, kind: read.number(), index: read.number() });
  return Array.from({ length: read.number() }, next);
}

/**
 * The functions that only the rest calls go into a table, `shared`, and their names into the rest's section `shared`.
 * Both files are changed in place.
 * @param {string} first @param {string} rest @param {string} namespace That of the placeholders.
 * @param {Buffer} whole The engine before it was split.
 */
export function tightenSeam(first, rest, namespace, whole) {
  const wasm = withNamelessPlaceholders(readFileSync(first), namespace);
  const own = new Set(exportsOf(whole).map(({ name }) => name));
  /** @param {{ name: string, kind: number }} item */
  const isShared = ({ name, kind }) => kind === KIND.function && !own.has(name);
  const shared = exportsOf(wasm)
    .filter(isShared)
    .sort((left, right) => left.index - right.index);
  const [tables, elements] = [reader(section(wasm, TABLE)), reader(section(wasm, ELEMENT))];
  const table = tables.number();
  const exports = [
    { name: "shared", kind: KIND.table, index: table },
    ...exportsOf(wasm).filter((it) => !isShared(it)),
  ];
  // An active segment for a named table, from offset 0, of plain function indices.
  const segment = encode(2, table, I32_CONST, 0, END, 0, shared.length, ...shared.map(({ index }) => index));
  const changed = {
    [TABLE]: encode(table + 1, tables.rest(), FUNCREF, 0, shared.length),
    [EXPORT]: encode(exports.length, ...exports.flatMap(({ name, kind, index }) => [name, kind, index])),
    [ELEMENT]: encode(elements.number() + 1, elements.rest(), segment),
  };
  writeFileSync(first, withSections(wasm, changed));
  appendFileSync(rest, customSection("shared", Buffer.from(shared.map(({ name }) => name).join(" "))));
}
