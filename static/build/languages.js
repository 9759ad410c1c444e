// Joins each language's PO files into the one file that the page loads, and lists the languages.
// By hand, to add a language to a site that is already built: node static/build/languages.js SITE [FOLDER]
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { po } from "gettext-parser";

/** Plural rules look at a count's last two digits, and at whether it has more. */
const COUNTS = Array.from({ length: 200 }, (_, count) => count);

/** @param {string} path */
function read(path) {
  try {
    return po.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new Error(`${path}: ${cause instanceof Error ? cause.message : cause}`);
  }
}

/** @param {string} folder */
function catalogue(folder) {
  const header = join(folder, "language.po");
  const { "X-Language-Name": name, "Plural-Forms": plurals } = read(header).headers ?? {};
  const rule = plurals?.match(/plural=([\sn\d%?:&|!=<>()]+);/)?.[1];
  if (!name || !rule) throw new Error(`${header} needs the headers X-Language-Name and Plural-Forms`);
  const formOf = new Function("n", `return Number(${rule})`);
  const messages = readdirSync(folder)
    .filter((file) => file.endsWith(".po"))
    .flatMap((file) => Object.values(read(join(folder, file)).translations[""] ?? {}))
    .filter(({ msgid, msgstr, comments }) => msgid && msgstr.every(Boolean) && !comments?.flag?.includes("fuzzy"))
    .map(({ msgid, msgstr }) => [msgid, ...msgstr].join("\0"))
    .sort((left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right)));
  return { name, forms: COUNTS.map((count) => formOf(count)), messages };
}

const [site, source = "static/languages"] = process.argv.slice(2);
if (!site) throw new Error("usage: node static/build/languages.js SITE [FOLDER]");
const output = join(site, "languages");
mkdirSync(output, { recursive: true });
const names = { en: "English" };
for (const folder of readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
  const { name, ...words } = catalogue(join(source, folder.name));
  Object.assign(names, { [folder.name]: name });
  writeFileSync(join(output, `${folder.name}.json`), JSON.stringify(words));
}
writeFileSync(join(output, "index.json"), JSON.stringify(names));
