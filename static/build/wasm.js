// Just enough of WebAssembly's binary format to move things between the engine's two parts.

const [CUSTOM, IMPORT] = [0, 2];
export const [TABLE, EXPORT, ELEMENT, DATA] = [4, 7, 9, 11];
export const KIND = { function: 0, table: 1 };
const HEADER_BYTES = 8;

/** Blocks are views into the bytes. @param {Buffer} bytes */
export function reader(bytes, at = 0) {
  const number = () => {
    let [value, scale] = [0, 1];
    for (; (bytes[at] ?? 0) > 127; scale *= 128) value += ((bytes[at++] ?? 0) - 128) * scale;
    return value + (bytes[at++] ?? 0) * scale;
  };
  const block = () => {
    const length = number();
    at += length;
    return bytes.subarray(at - length, at);
  };
  return { number, block, rest: () => bytes.subarray(at) };
}

/** Numbers in LEB128, strings with their length, and bytes as they are. @param {(number | string | Buffer)[]} parts */
export function encode(...parts) {
  /** @param {number} value @returns {number[]} */
  const leb = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)]);
  /** @param {number | string | Buffer} part */
  const bytes = (part) => {
    if (typeof part === "string") return Buffer.from([...leb(Buffer.byteLength(part)), ...Buffer.from(part)]);
    return typeof part === "number" ? Buffer.from(leb(part)) : part;
  };
  return Buffer.concat(parts.map(bytes));
}

/** @param {Buffer} wasm */
function* sections(wasm) {
  const read = reader(wasm, HEADER_BYTES);
  while (read.rest().length) yield { id: read.number(), content: read.block() };
}

/** @param {Buffer} wasm @param {number} id */
export function section(wasm, id) {
  const found = [...sections(wasm)].find((section) => section.id === id);
  if (!found) throw new Error(`the engine has no section ${id}`);
  return found.content;
}

/** @param {Buffer} wasm @param {Record<number, Buffer>} changed The new content of sections, by their ids. */
export function withSections(wasm, changed) {
  const all = [...sections(wasm)].map(({ id, content }) => ({ id, content: changed[id] ?? content }));
  return encode(wasm.subarray(0, HEADER_BYTES), ...all.flatMap(({ id, content }) => [id, content.length, content]));
}

/** It can be appended to a module. @param {string} name @param {Buffer} content */
export function customSection(name, content) {
  const named = encode(name, content);
  return encode(CUSTOM, named.length, named);
}

/**
 * Gives the module with other names for its imports, which must all be functions.
 * @param {Buffer} wasm @param {(module: string, name: string) => string} rename
 */
export function withImportNames(wasm, rename) {
  const read = reader(section(wasm, IMPORT));
  const imports = Array.from({ length: read.number() }, () => {
    const [module, name, kind, type] = [`${read.block()}`, `${read.block()}`, read.number(), read.number()];
    if (kind !== KIND.function) throw new Error(`the import ${name} is not a function`);
    return encode(module, rename(module, name), kind, type);
  });
  return withSections(wasm, { [IMPORT]: encode(imports.length, ...imports) });
}
