// The files that a scan can be written as.

export const FORMATS = [
  ["tsv", "Table of sites (TSV)"],
  ["bed", "Sites as BED"],
  ["introns", "Table of introns (TSV)"],
  ["spsc", "Splice scores for minimap2"],
  ["hints", "Hints for AUGUSTUS"],
  ["bigwig", "bigWig track"],
];

/** Aligners charge for every site that their file omits, so it keeps its own threshold. */
export const inFormat = (options, format) => ({
  ...options,
  format,
  min_probability: format === "spsc" ? undefined : options.min_probability,
});
