// Reaches the engine's memory from outside, as any script on the page could. These run in the page.

type Exposed = { memory: WebAssembly.Memory; isAlwaysFull?: boolean; starts?: number };

/** An init script. With `isAlwaysFull`, each new engine starts with no memory to grow into. */
export function exposeEngineMemory() {
  const exposed = globalThis as unknown as Exposed;
  for (const name of ["instantiate", "instantiateStreaming"] as const) {
    const original = WebAssembly[name] as (...source: unknown[]) => Promise<WebAssembly.Instance>;
    const instantiate = async (...source: unknown[]) => {
      const result = await original(...source);
      const { exports } = "instance" in result ? (result.instance as WebAssembly.Instance) : result;
      exposed.memory = exports.memory as WebAssembly.Memory;
      exposed.starts = (exposed.starts ?? 0) + 1;
      if (exposed.isAlwaysFull) exposed.memory.grow(65536 - exposed.memory.buffer.byteLength / 65536);
      return result;
    };
    Object.assign(WebAssembly, { [name]: instantiate });
  }
}

export const engineMemory = () => (globalThis as unknown as Exposed).memory.buffer.byteLength;

/** Takes all that the engine could grow into, so that its next large allocation really fails and it traps. */
export function fillEngineMemory(isAlwaysFull: boolean) {
  const { memory } = Object.assign(globalThis as unknown as Exposed, { isAlwaysFull });
  memory.grow(65536 - memory.buffer.byteLength / 65536);
}
