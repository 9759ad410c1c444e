// Moves the constants that the engine's first part cannot reach into the second, which static/loader.ts copies them from.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { customSection, DATA, reader, section } from "./wasm.js";

/** The compiler may fold part of an index into a table's address, which then lies up to this far before or after it. */
const FOLDING_REACH = 512;

/** @typedef {{ start: number, end: number }} Span */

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

/** Each number in the code that could be an address, and whether an index may be added to it. @param {string} file */
function* numbersIn(file) {
  const text = execFileSync("wasm-dis", [file], { encoding: "latin1", maxBuffer: 2 ** 30 });
  /** The instruction that is open at each depth. @type {string[]} */
  const open = [];
  for (const [, indent = "", name = "", rest = ""] of text.matchAll(/^( +)\((\S+)(.*)/gm)) {
    open[indent.length] = name;
    const offset = name.match(/load|store/) && rest.match(/offset=(\d+)/)?.[1];
    if (offset) yield { number: Number(offset), isIndexed: true };
    if (name !== "i32.const" && name !== "i64.const") continue;
    const bits = BigInt.asUintN(64, BigInt(rest.replace(")", "")));
    const isIndexed = /^i32\.(add|sub)$/.test(open[indent.length - 1] ?? "");
    for (const half of [bits & 0xffffffffn, bits >> 32n]) yield { number: Number(half), isIndexed };
  }
}

/**
 * Errs on the side of keeping: any number in the code, or word of kept data, that could be an address counts as one.
 * @param {string} file @param {Buffer} memory @param {ReturnType<typeof constants>} all
 */
function unreachable(file, memory, all) {
  const [isNamed, mayBeFolded] = [new Uint8Array(memory.length), new Uint8Array(memory.length)];
  const starts = new Set(all.map((constant) => constant.start));
  for (const { number, isIndexed } of numbersIn(file)) {
    isNamed[number] = 1;
    if (isIndexed || !starts.has(number)) mayBeFolded[number] = 1;
  }
  /** @param {Span} span */
  const follow = ({ start, end }) => {
    for (let at = start + (-start & 3); at + 4 <= end; at += 4) isNamed[memory.readUint32LE(at)] = 1;
  };
  follow({ start: Math.max(...all.map((constant) => constant.end)), end: memory.length });
  const late = new Set(all);
  for (let before = -1; late.size !== before; ) {
    before = late.size;
    for (const constant of late) {
      const { start, end, isSwitch } = constant;
      const isInReach =
        !isProse(memory, constant) &&
        mayBeFolded.subarray(start - FOLDING_REACH, end + Math.min(end - start, FOLDING_REACH)).includes(1);
      if (isSwitch || isInReach || isNamed.subarray(start, end).includes(1)) {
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
  for (const { start, end } of unreachable(first, memory, all)) {
    memory.copy(late, start, start, end);
    memory.fill(0, start, end);
  }
  for (const { address, bytes } of loaded) memory.copy(bytes, 0, address, address + bytes.length);
  writeFileSync(first, wasm);

  // An address, and memory from there on.
  const address = Math.min(...all.map((constant) => constant.start)) - 4;
  late.writeUint32LE(address + 4, address);
  appendFileSync(rest, customSection("late", late.subarray(address)));
}
