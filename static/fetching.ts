import { failure } from "./failure";

/** Fetches an address that an author gave. It stops just past `maxBytes`, which is enough to refuse the file. */
export async function fetchUpTo(address: string, maxBytes: number) {
  const response = await fetch(address).catch(() => undefined);
  if (!response) throw failure("{} gave no answer, or does not allow this origin to read it (CORS)", address);
  if (!response.ok) throw failure("{} could not be loaded (status {})", address, response.status);
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      output.enqueue(chunk);
      size += chunk.length;
      if (size > maxBytes) output.terminate();
    },
  });
  return new Response(response.body?.pipeThrough(limit)).arrayBuffer();
}
