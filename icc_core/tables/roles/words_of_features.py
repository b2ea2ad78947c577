"""Words for the features and samples of a matrix. See also `words`."""

import re

from icc_core.tables.roles import words
from icc_core.tables.roles.words import vocabulary

FEATURE = vocabulary("""gene geneid feature probe probeset transcript tx protein peptide metabolite compound
    analyte symbol ensembl entrez entrezgene refseq ncbi hgnc mirna otu asv cpg peak exon target""")
LENGTH = vocabulary("length len width effective eff bp")
STATISTIC = words.SUMMARY | vocabulary("sd se sem cv rsd var min max iqr basemean geomean")
ABOUT_FEATURES = (FEATURE | STATISTIC | words.IDENTIFIER | words.COUNTER) | vocabulary("""chr chrom chromosome
    seqnames start end stop strand position pos gc content percent mz rt retention time mass base pvalue pval
    padj fdr logfc version taxid""")
SAMPLE = words.SUBJECT - {"target", "item"}
# What is outlined in an image. Two of one patient are never replicates of each other.
OUTLINED = vocabulary("lesion tumour tumor nodule node polyp metastasis roi voi")
PIECE = OUTLINED | words.BODY_PART | vocabulary("region structure organ tissue")
SAMPLE_LABEL = (
    SAMPLE | OUTLINED | words.RATER | words.TRIAL | words.IDENTIFIER | words.COUNTER
) | vocabulary("group batch model donor plate lane side segmentation")
GROUP = words.SUBJECT | words.OWNER | PIECE | vocabulary("group model line cell condition")
FILE = vocabulary("image slide video")
TRAIT = words.BACKGROUND - {"group", "arm", "diagnosis"}
# Replicates that have no tie from one group to the next, and those that have.
INTERCHANGEABLE = vocabulary("""rep replicate replication repeat repetition techrep biorep tech bio technical
    biological dup duplicate aliquot sample library lib""")
IMAGING = vocabulary("""scan rescan scanner reader rater observer obs radiologist segmentation segmenter
    contour delineation""")
RECURRING = IMAGING | words.RATER | words.OCCASION | vocabulary("test retest")
# What stands before the number of a scan or visit in a sample's name, as in P7_CT2.
NUMBERED_SCAN = RECURRING | vocabulary("ct mr mri pet acq acquisition exam series ses seg t tp v")
# A laboratory's own samples, which are no subjects.
CONTROL = vocabulary("qc qa qaqc pqc iqc lqc mqc hqc blank blk")
BESIDE_CONTROL = vocabulary("pool pooled solvent extraction process procedural method reagent sample")
TECHNICAL = (
    (INTERCHANGEABLE - {"sample", "library", "lib"})
    | RECURRING
    | words.TRIAL
    | vocabulary("batch lane plate well flowcell")
)
MOLECULE = FEATURE - {"feature", "target", "peak", "analyte", "compound"}
INTENSITY = vocabulary("intensity lfq abundance area")  # whole numbers, but no counts
ACCESSION = re.compile(
    r"ENS[A-Z]{1,4}\d{6}|[NX][MRP]_\d|\d+(?:_[a-z])?_at$|ILMN_|HMDB\d|[a-z]{3}-(?:miR|let)-"
)
# Families of features in the names that PyRadiomics and other programs write.
RADIOMIC = vocabulary("""shape firstorder glcm glrlm glszm gldm gldzm glzlm ngtdm ngldm wavelet haralick gabor
    texture histogram histo morphological morph rlm szm dzm""")
# What programs write among the features: HTSeq's and STAR's unassigned reads, and PyRadiomics's settings.
UNASSIGNED_READS = re.compile(r"__[a-z_A-Z]+|N_(?:unmapped|multimapping|noFeature|ambiguous)")
DIAGNOSTICS = re.compile(
    r"(?:[^\W_]+[_. -]){0,3}(?:diagnostics[_. ](?:Versions|Configuration|Image|Mask)|general_info_)"
    r"|diagnostics$"
)
