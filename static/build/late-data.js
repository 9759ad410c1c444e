// Moves the constants that the engine's first part cannot reach into the second, which static/loader.ts copies them from.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const [CODE, DATA] = [10, 11];
/** The compiler may fold a subtraction from an index into a table's address, which then lies up to this far before it. */
const FOLDING_REACH = 512;

/** @typedef {{ start: number, end: number }} Span */

/** @param {Buffer} bytes */
function reader(bytes, at = 0) {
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
  return { number, block };
}

/** @param {Buffer} wasm @param {number} wanted */
function section(wasm, wanted) {
  const read = reader(wasm, 8);
  for (;;) {
    const [id, content] = [read.number(), read.block()];
    if (id === wanted) return content;
  }
}

/** Views into the file, each with the address that it is loaded at. @param {Buffer} wasm */
function segments(wasm) {
  const read = reader(section(wasm, DATA));
  return Array.from({ length: read.number() }, () => {
    const [, , address] = [read.number(), read.number(), read.number(), read.number()];
    return { address, bytes: read.block() };
  });
}

/** Every constant in the linker's map. The strings that it merged end at a zero. @param {string} map @param {Buffer} memory */
function constants(map, memory) {
  return [...map.matchAll(/^ +(\w+) +\w+ +(\w+) +(\S+):\(\.rodata(.*)\)$/gm)].flatMap(
    ([, address, size, file, name]) => {
      const start = Number(`0x${address}`);
      const end = start + Number(`0x${size}`);
      if (file !== "<internal>") return [{ start, end, isSwitch: Boolean(name?.includes("switch.table")) }];
      const strings = memory.toString("latin1", start, end).matchAll(/[^\0]*\0/g);
      return [...strings].map((one) => ({
        start: start + one.index,
        end: start + one.index + one[0].length,
        isSwitch: false,
      }));
    },
  );
}

/** Text with a space in it is never a table to look things up in. @param {Buffer} memory @param {Span} span */
const isProse = (memory, { start, end }) => /[a-z] [a-z]/i.test(memory.toString("latin1", start, end));

/**
 * Errs on the side of keeping: any bytes of code, or word of kept data, that could be an address count as one.
 * @param {Buffer} code @param {Buffer} memory @param {ReturnType<typeof constants>} all
 */
function unreachable(code, memory, all) {
  const isNamed = new Uint8Array(memory.length);
  for (let at = 0; at < code.length; at++) isNamed[reader(code, at).number()] = 1;
  /** @param {Span} span */
  const follow = ({ start, end }) => {
    for (let at = start + (-start & 3); at + 4 <= end; at += 4) isNamed[memory.readUint32LE(at)] = 1;
  };
  follow({ start: Math.max(...all.map((constant) => constant.end)), end: memory.length });
  const late = new Set(all);
  for (let before = -1; late.size !== before; ) {
    before = late.size;
    for (const constant of late) {
      const reach = isProse(memory, constant) ? 0 : FOLDING_REACH;
      if (constant.isSwitch || isNamed.subarray(constant.start - reach, constant.end).includes(1)) {
        late.delete(constant);
        follow(constant);
      }
    }
  }
  return late;
}

/** Both files are changed in place. @param {string} first @param {string} rest @param {string} map */
export function moveLateData(first, rest, map) {
  const wasm = readFileSync(first);
  const loaded = segments(wasm);
  const memory = Buffer.alloc(Math.max(...loaded.map(({ address, bytes }) => address + bytes.length)) + 4);
  for (const { address, bytes } of loaded) bytes.copy(memory, address);
  const all = constants(readFileSync(map, "utf8"), memory);
  const late = Buffer.alloc(memory.length);
  for (const { start, end } of unreachable(section(wasm, CODE), memory, all)) {
    memory.copy(late, start, start, end);
    memory.fill(0, start, end);
  }
  for (const { address, bytes } of loaded) memory.copy(bytes, 0, address, address + bytes.length);
  writeFileSync(first, wasm);

  // A custom section named "late": its length in five bytes, its name, an address, and memory from there on.
  const address = Math.min(...all.map((constant) => constant.start)) - 4;
  late.writeUint32LE(address + 4, address);
  const length = late.length - address + 5;
  const size = [0, 1, 2, 3, 4].map((place) => ((length >>> (7 * place)) & 127) | (place < 4 ? 128 : 0));
  appendFileSync(rest, Buffer.concat([Buffer.from([0, ...size, 4]), Buffer.from("late"), late.subarray(address)]));
}
