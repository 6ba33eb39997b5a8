// Pasted or dropped text as the sequences of a request. The server checks the letters.

const NOT_FASTA = /^(LOCUS|ID) {3}|\0/m; // GenBank, EMBL and 2bit, which the server reads.

/** Text with no title is one sequence; GenBank's line numbers are dropped from it. */
export function parseSequences(text) {
  const [untitled, ...parts] = text.replace(/^[;#].*/gm, "").split(/>[ \t]*(\S*).*/);
  if (!parts.length) return [{ id: "sequence", sequence: untitled.replace(/^ *\d+|\s/gm, "") }];
  if (untitled.trim())
    throw new Error("There is text before the first “>” title. Remove it, or give it a title.");
  return Array.from({ length: parts.length / 2 }, (_, place) => ({
    id: parts[2 * place] || String(place + 1),
    sequence: parts[2 * place + 1].replace(/\s/g, ""),
  }));
}

/** A plain or gzip file's text; null if it holds more than `limit` bytes, or anything else. */
export async function readText(file, limit) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const gzip = first === 0x1f && second === 0x8b;
  const bytes = gzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const reader = bytes.pipeThrough(new TextDecoderStream("utf-8", { fatal: true })).getReader();
  let text = "";
  try {
    while (text.length <= limit) {
      const { done, value } = await reader.read();
      if (done) return NOT_FASTA.test(text) ? null : text;
      text += value;
    }
    await reader.cancel();
  } catch {
    // Such as bgzip, xz or UTF-16, which only the server reads.
  }
  return null;
}
