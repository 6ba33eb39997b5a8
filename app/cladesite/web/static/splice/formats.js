// The files that a scan can be written as.

export const FORMATS = [
  ["tsv", "Sites TSV"],
  ["introns", "Introns TSV"],
  ["bed", "BED"],
  ["bigwig", "bigWig"],
  ["spsc", "minimap2 scores"],
  ["hints", "AUGUSTUS hints"],
];

/** Aligners charge for every site that their file omits, so it keeps its own threshold. */
export const inFormat = (options, format) => ({
  ...options,
  format,
  min_probability: format === "spsc" ? undefined : options.min_probability,
});
