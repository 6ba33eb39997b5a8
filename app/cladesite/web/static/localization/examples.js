// Made-up records for the starter models. The sequences are invented, each with a textbook targeting signal.

export const EXAMPLES = {
  "yeast-genes": {
    attributes: {
      Essential: ["Non-Essential"],
      Complex: ["Respiration chain complexes"],
      Phenotype: ["Cell morphology and organelle mutants", "Conditional phenotypes"],
      Chromosome: ["4"],
    },
    interactions: [
      { partner: "partner-1", type: "Physical", localization: "mitochondria" },
      { partner: "partner-2", type: "Genetic", localization: "cytoplasm" },
    ],
  },
  proteins: {
    sequence: `>presequence
MLSRAALRSSVRLARPVARSFSTSSVRLAEQKLTYEELKNLVKSGDKNVVLIDVREPSEY
AAGHIPGAINIPVKSHPDAFALSPEEFKEKFGFEKPSKDKELIFYCRSGVRSRNAAELAR
SLGYTNVGNYKGSWLDWVKKGGK
>signal_peptide
MKFSTLLLALALVAVASAQDCNGGTCYNGQCCSQWGYCGTTSDYCGAGCQSGPCTGGNPT
CPSGWVCSNNGNCVDPCASTNCGPNAVCTVSNGQPVCTCPSGYTGNPYSGCR
>nuclear_signal
MSDEEPQSSPSPPPAKRPRGRPKKSETAEPKKKRKVEDPNRPYRCEICGKSFSQSSNLKR
HQRTHTGEKPYKCDECGKRFTRRDHLKRHMKTHSSDESDEEDEPSPPKKRRRS
`,
  },
};
