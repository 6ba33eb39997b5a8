"""Short patterns: sorting signals, and the signatures of families that keep to one compartment."""

from cladesite.localization.features.sequence.patterns import Patterns

COMMON = {
    "nuclear signal": "K[KR].[KR]",
    "basic cluster": "[KR][KR][KR][KR] P.?.?K[KR].?[KR]",
    "nuclear export": "L...?[LIVFM]...?[LIVM].[LI]",
    "sumoylation": "[IVL]K.E",
    "glycosylation": "N[^P][ST]",
    "metal binding": "C..C",
    "proline-directed kinase site": "[ST]P",
    "acidic kinase site": "S[DE].[DE]",
    "basic kinase site": "R[RK].S",
    "SH3 ligand": "P..P.[RK]",
}
SORTING = {
    "ER retention": "[KRHQSA][DENQ]EL-",
    "ER retention, strict": "[KH]DEL-",
    "ER retrieval": "K.?K..-",
    "ER retrieval, N-terminal": "-M.?.?.?R.?R",
    "peroxisomal 1": "[SACPTKN][KRHNSQ][LMIF]-",
    "peroxisomal 1, strict": "[SAC][KRH][LM]-",
    "peroxisomal 2": "-." + ".?" * 20 + "R[LIVQ]..[LIVQHA]..[HQ][LA]",
    "prenylation": "C[AVILMSTC][AVILMSTC].-",
    "double prenylation": "CC.?.?.?- C.C-",
    "myristoylation": "-MG[^EDRKHPFYW]..[STAGCN][^P]",
    "bipartite nuclear signal": "KR..........?.?.?K[KR].?[KR]",
    "tyrosine sorting": "Y..[LIFMV]" + ".?" * 8 + "-",
    "dileucine sorting": "[DE]...L[LI]",
}
FAMILIES = {
    "zinc finger": "C..C............H...H H[TS]GE[KR]P[YF].C",
    "helical DNA binding": (
        "[VI].[VINT]WF.N.[RK] [RK]...N[RK]..[AS]..[SCF]R.[RK] [KR]..[ILV]L..[AT]..Y[IVML]..[LM] [KR]PP[YF]SY "
        "[KR][RK]P.[NST][AP][FY] [WF][TS].[EQ]E[DEH]..[LF] R..[TS][FY].KR..G[LI].KKA"
    ),
    "other DNA binding": "C..CK.FF.R C..C[RK]..[KR].[KR]C C.[NH]C.....[PS].WR WRKYG [YF][RK]GV[RT]",
    "chromatin": "C..C..[WGL][YF]H..C [RHK][FY].NH[SC]C.PN [PD][DE]Y...[IV]..P[MI]D[LF]",
    "AT hook": "[RK]GRP",
    "RNA recognition": "[RK]G[FY][GA][FY][VI].[FY] [LIV][FY][VI][GKR][NG][LI]",
    "RS and RGG repeats": "RS[RP]S[RP]S RGG.?[RF]G",
    "helicase": "[LIVF][DI][DE]E[AICV][DH] [YF].[HQ]R.GR..R",
    "WD repeat": "[LIVFY].[ST][GAC][SG].D..[LIVC][KRL].W[DN]",
    "RING finger": "C.H.[FYL][CH]..C[LIVW] C[PSA][IVL]C[RKL]",
    "ankyrin repeat": "G.[TS][PA]L[HM].A[AV]",
    "leucine-rich repeat": "L..L.L..N.[LI]",
    "protein kinase": "H[RC]D[LIV][KA] [LI]G.G.[FY][GSA].V DFG[LF][AS]",
    "P-loop": "G....GK[ST]",
    "small GTPase": "WDTAGQ",
    "motor": "AYG.[TS]G[ST]GK GESG[AS]GK",
    "EF hand": "D.[DN].[DN]G.[ILV]",
    "signalling adaptor": "AL[YF][DP][YF] G.FL[VI]R.S [IV]HC..G..R[ST]",
    "dehydrogenase": "[VI].[VI][IV]G.G..G [VI]TG[AG]..G[IL]G",
    "fatty acid oxidation": "[YF]TSG[ST]TG [AG].TE...GS",
    "mitochondrial carrier": "P.[DE]..[KR].[RK]",
    "pentatricopeptide repeat": "[YW][NT].[LM]I..[YFL]...G G..P[DN]..[TS][YF]",
    "light harvesting": "[AEK]E[LI].[NH][GCS]R.AM",
    "thioredoxin": "[WF]C[GP].C[KRQ]",
    "cytochrome P450": "F..G.[RH].C.G",
    "desaturase": "H.[LW]HH",
    "transporter": "[LF]S.G[QE][RKQ][QKR]R G...D[RK].GR[RK] DKTGT[LI]T [HQ].NPA[VR]",
    "receptor": "[AS][LIV][DE]R[YF]..[IV] HRDLA[AT]RN",
    "cell adhesion": "D.[GA].Y.C C.C..G[YFW].G..C D.[ND]D[NH].P.F WS.WS",
    "secreted protease": "GDSGGP HE[LIFM].H..G",
    "collagen": "GP.G..G..G",
    "paired cysteines": "CC",
}
NAMED = COMMON | SORTING | FAMILIES
MOTIFS = Patterns([patterns.split() for patterns in NAMED.values()])
