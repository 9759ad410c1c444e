// Gathers what an author has put in a lab: code blocks, files named by `src`, or a share link.
import type { Block } from "../bridge";
import type { Host } from "../host";
import { blockOf, blocksIn, readBlock } from "./blocks";

const MAX_BYTES = 4 << 20;

export async function gatherContent(element: HTMLElement, host: Host) {
  if (host.option("lesson") !== null) return;
  const [src, setup] = [host.option("src") ?? "", host.option("setup")];
  host.bridge.link = src.match(/#session\S*/)?.[0];
  if (host.bridge.link) return;
  const addresses = src.match(/\S+/g) ?? [];
  const own = blocksIn(element).flatMap((pre) => [readBlock(pre)].filter((block) => block !== undefined));
  const blocks: Block[] = [
    ...(setup ? [["script", "", setup, "setup"] as Block] : []),
    // Beside `src`, the visible blocks are only its fallback.
    ...own.filter((block) => block[3] === "setup" || addresses.length === 0),
    ...(await Promise.all(addresses.map((address) => fetchBlock(address, host)))),
  ];
  if (blocks.some((block) => block[2].length > MAX_BYTES))
    throw new Error(host.words.say("a block is over the limit of 4 MiB"));
  if (blocks.length) host.bridge.blocks = blocks.flat();
}

async function fetchBlock(address: string, host: Host): Promise<Block> {
  const name = decodeURIComponent(new URL(address, document.baseURI).pathname.replace(/.*\//, ""));
  const text = await host.fetchText(address, MAX_BYTES);
  const block = blockOf(text, name.match(/\.(\w+)$/)?.[1]?.toLowerCase(), name);
  if (!block) throw new Error(host.words.say("{} is neither a manifest nor a script", address));
  return block;
}
