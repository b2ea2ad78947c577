"""The one list of works that manuscripts cite. A reference list holds those that its text names."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    """In an f-string it is its citation.

    >>> f"by REML ({PATTERSON_THOMPSON}), as in {GIBSON.named}"
    'by REML (Patterson and Thompson, 1971), as in Gibson et al. (2019)'
    """

    authors: str
    year: int
    entry: str

    def __str__(self) -> str:
        return f"{self.authors}, {self.year}"

    @property
    def named(self) -> str:
        return f"{self.authors} ({self.year})"


def cited_in(text: str) -> list[Work]:
    """The works that a text cites in either way, by author."""
    works = (one for one in globals().values() if isinstance(one, Work) and one.authors in text)
    cited = (one for one in works if re.search(rf"(?<!\w){re.escape(one.authors)}(, | \(){one.year}", text))
    return sorted(cited, key=lambda one: one.entry.lower())


ANDERS_HUBER = Work(
    "Anders and Huber",
    2010,
    "Anders S, Huber W. Differential expression analysis for sequence count data. Genome Biol. "
    "2010;11(10):R106.",
)
BARTLETT = Work(
    "Bartlett",
    1937,
    "Bartlett MS. Properties of sufficiency and statistical tests. Proc R Soc Lond A. 1937;160(901):268-282.",
)
BELL_MCCAFFREY = Work(
    "Bell and McCaffrey",
    2002,
    "Bell RM, McCaffrey DF. Bias reduction in standard errors for linear regression with multi-stage "
    "samples. Surv Methodol. 2002;28(2):169-181.",
)
BARNARD_RUBIN = Work(
    "Barnard and Rubin",
    1999,
    "Barnard J, Rubin DB. Small-sample degrees of freedom with multiple imputation. Biometrika. "
    "1999;86(4):948-955.",
)
BESAG = Work(
    "Besag et al.",
    1995,
    "Besag J, Green P, Higdon D, Mengersen K. Bayesian computation and stochastic systems. Stat Sci. "
    "1995;10(1):3-41.",
)
BLAND_ALTMAN = Work(
    "Bland and Altman",
    1999,
    "Bland JM, Altman DG. Measuring agreement in method comparison studies. Stat Methods Med Res. "
    "1999;8(2):135-160.",
)
BOBB = Work(
    "Bobb et al.",
    2015,
    "Bobb JF, Valeri L, Claus Henn B, et al. Bayesian kernel machine regression for estimating the health "
    "effects of multi-pollutant mixtures. Biostatistics. 2015;16(3):493-508.",
)
BRENNAN = Work("Brennan", 2001, "Brennan RL. Generalizability Theory. New York: Springer; 2001.")
BRENNAN_PREDIGER = Work(
    "Brennan and Prediger",
    1981,
    "Brennan RL, Prediger DJ. Coefficient kappa: some uses, misuses, and alternatives. Educ Psychol Meas."
    " 1981;41(3):687-699.",
)
BROWN = Work(
    "Brown",
    1910,
    "Brown W. Some experimental results in the correlation of mental abilities. Br J Psychol. "
    "1910;3(3):296-322.",
)
CARRICO = Work(
    "Carrico et al.",
    2015,
    "Carrico C, Gennings C, Wheeler DC, Factor-Litvak P. Characterization of weighted quantile sum "
    "regression for highly correlated data in a risk analysis setting. J Agric Biol Environ Stat. "
    "2015;20(1):100-120.",
)
CHERNOZHUKOV = Work(
    "Chernozhukov et al.",
    2018,
    "Chernozhukov V, Chetverikov D, Demirer M, et al. Double/debiased machine learning for treatment and "
    "structural parameters. Econom J. 2018;21(1):C1-C68.",
)
CICCHETTI = Work(
    "Cicchetti",
    1994,
    "Cicchetti DV. Guidelines, criteria, and rules of thumb for evaluating normed and standardized "
    "assessment instruments in psychology. Psychol Assess. 1994;6(4):284-290.",
)
COHEN = Work(
    "Cohen",
    1960,
    "Cohen J. A coefficient of agreement for nominal scales. Educ Psychol Meas. 1960;20(1):37-46.",
)
COHEN_WEIGHTED = Work(
    "Cohen",
    1968,
    "Cohen J. Weighted kappa: nominal scale agreement with provision for scaled disagreement or partial "
    "credit. Psychol Bull. 1968;70(4):213-220.",
)
CONGER = Work(
    "Conger",
    1980,
    "Conger AJ. Integration and generalization of kappas for multiple raters. Psychol Bull. "
    "1980;88(2):322-328.",
)
DE_VET = Work(
    "de Vet et al.",
    2006,
    "de Vet HCW, Terwee CB, Knol DL, Bouter LM. When to use agreement versus reliability measures. J Clin "
    "Epidemiol. 2006;59(10):1033-1039.",
)
EFRON_TIBSHIRANI = Work(
    "Efron and Tibshirani",
    1993,
    "Efron B, Tibshirani RJ. An Introduction to the Bootstrap. New York: Chapman & Hall; 1993.",
)
FISHER = Work(
    "Fisher",
    1936,
    "Fisher RA. The use of multiple measurements in taxonomic problems. Ann Eugen. 1936;7(2):179-188.",
)
FLEISS = Work(
    "Fleiss",
    1971,
    "Fleiss JL. Measuring nominal scale agreement among many raters. Psychol Bull. 1971;76(5):378-382.",
)
GIBSON = Work(
    "Gibson et al.",
    2019,
    "Gibson EA, Nunez Y, Abuawad A, et al. An overview of methods to address distinct research questions on"
    " environmental mixtures: an application to persistent organic pollutants and leukocyte telomere "
    "length. Environ Health. 2019;18(1):76.",
)
GWET = Work(
    "Gwet",
    2008,
    "Gwet KL. Computing inter-rater reliability and its variance in the presence of high agreement. Br J "
    "Math Stat Psychol. 2008;61(1):29-48.",
)
GWET_HANDBOOK = Work(
    "Gwet",
    2014,
    "Gwet KL. Handbook of Inter-Rater Reliability. 4th ed. Gaithersburg, MD: Advanced Analytics; 2014.",
)
HENDERSON = Work(
    "Henderson",
    1953,
    "Henderson CR. Estimation of variance and covariance components. Biometrics. 1953;9(2):226-252.",
)
HOPKINS = Work(
    "Hopkins",
    2000,
    "Hopkins WG. Measures of reliability in sports medicine and science. Sports Med. 2000;30(1):1-15.",
)
KOO_LI = Work(
    "Koo and Li",
    2016,
    "Koo TK, Li MY. A guideline of selecting and reporting intraclass correlation coefficients for "
    "reliability research. J Chiropr Med. 2016;15(2):155-163.",
)
KOTTNER = Work(
    "Kottner et al.",
    2011,
    "Kottner J, Audigé L, Brorson S, et al. Guidelines for Reporting Reliability and Agreement Studies "
    "(GRRAS) were proposed. J Clin Epidemiol. 2011;64(1):96-106.",
)
KRIPPENDORFF = Work(
    "Krippendorff",
    2004,
    "Krippendorff K. Reliability in content analysis: some common misconceptions and recommendations. Hum"
    " Commun Res. 2004;30(3):411-433.",
)
LAIRD_WARE = Work(
    "Laird and Ware",
    1982,
    "Laird NM, Ware JH. Random-effects models for longitudinal data. Biometrics. 1982;38(4):963-974.",
)
LANDIS_KOCH = Work(
    "Landis and Koch",
    1977,
    "Landis JR, Koch GG. The measurement of observer agreement for categorical data. Biometrics. "
    "1977;33(1):159-174.",
)
LIN = Work(
    "Lin",
    1989,
    "Lin LI. A concordance correlation coefficient to evaluate reproducibility. Biometrics. "
    "1989;45(1):255-268.",
)
LINNET = Work(
    "Linnet",
    1993,
    "Linnet K. Evaluation of regression procedures for methods comparison studies. Clin Chem. "
    "1993;39(3):424-432.",
)
LU = Work(
    "Lu et al.",
    2016,
    "Lu MJ, Zhong WH, Liu YX, Miao HZ, Li YC, Ji MH. Sample size for assessing agreement between two "
    "methods of measurement by Bland-Altman method. Int J Biostat. 2016;12(2):20150039.",
)
LUBIN = Work(
    "Lubin et al.",
    2004,
    "Lubin JH, Colt JS, Camann D, et al. Epidemiologic evaluation of measurement data in the presence of "
    "detection limits. Environ Health Perspect. 2004;112(17):1691-1696.",
)
MCGRAW_WONG = Work(
    "McGraw and Wong",
    1996,
    "McGraw KO, Wong SP. Forming inferences about some intraclass correlation coefficients. Psychol "
    "Methods. 1996;1(1):30-46.",
)
NAKAGAWA_SCHIELZETH = Work(
    "Nakagawa and Schielzeth",
    2010,
    "Nakagawa S, Schielzeth H. Repeatability for Gaussian and non-Gaussian data: a practical guide for "
    "biologists. Biol Rev. 2010;85:935-956.",
)
PASSING_BABLOK = Work(
    "Passing and Bablok",
    1983,
    "Passing H, Bablok W. A new biometrical procedure for testing the equality of measurements from two "
    "different analytical methods. J Clin Chem Clin Biochem. 1983;21(11):709-720.",
)
PATTERSON_THOMPSON = Work(
    "Patterson and Thompson",
    1971,
    "Patterson HD, Thompson R. Recovery of inter-block information when block sizes are unequal. "
    "Biometrika. 1971;58(3):545-554.",
)
PAULE_MANDEL = Work(
    "Paule and Mandel",
    1982,
    "Paule RC, Mandel J. Consensus values and weighting factors. J Res Natl Bur Stand. 1982;87(5):377-385.",
)
PLEIL_REVIEW = Work(
    "Pleil et al.",
    2018,
    "Pleil JD, Wallace MAG, Stiegel MA, Funk WE. Human biomarker interpretation: the importance of "
    "intra-class correlation coefficients (ICC) and their calculations based on mixed models, ANOVA, and "
    "variance estimates. J Toxicol Environ Health B Crit Rev. 2018;21(3):161-180.",
)
PLEIL_SOBUS = Work(
    "Pleil and Sobus",
    2013,
    "Pleil JD, Sobus JR. Estimating lifetime risk from spot biomarker data and intraclass correlation "
    "coefficients (ICC). J Toxicol Environ Health A. 2013;76(12):747-766.",
)
ROUSSEEUW = Work(
    "Rousseeuw",
    1987,
    "Rousseeuw PJ. Silhouettes: a graphical aid to the interpretation and validation of cluster analysis. J"
    " Comput Appl Math. 1987;20:53-65.",
)
RUBIN = Work(
    "Rubin",
    1981,
    "Rubin DB. The Bayesian bootstrap. Ann Stat. 1981;9(1):130-134.",
)
SATTERTHWAITE = Work(
    "Satterthwaite",
    1946,
    "Satterthwaite FE. An approximate distribution of estimates of variance components. Biometrics "
    "Bulletin. 1946;2(6):110-114.",
)
SHROUT_FLEISS = Work(
    "Shrout and Fleiss",
    1979,
    "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. Psychol Bull. "
    "1979;86(2):420-428.",
)
SMITH = Work(
    "Smith",
    1947,
    "Smith CAB. Some examples of discrimination. Ann Eugen. 1947;13(1):272-282.",
)
SPEARMAN = Work(
    "Spearman",
    1910,
    "Spearman C. Correlation calculated from faulty data. Br J Psychol. 1910;3(3):271-295.",
)
STRAM_LEE = Work(
    "Stram and Lee",
    1994,
    "Stram DO, Lee JW. Variance components testing in the longitudinal mixed effects model. Biometrics. "
    "1994;50(4):1171-1177.",
)
TANNER = Work(
    "Tanner et al.",
    2019,
    "Tanner EM, Bornehag CG, Gennings C. Repeated holdout validation for weighted quantile sum regression. "
    "MethodsX. 2019;6:2855-2860.",
)
TEN_HOVE = Work(
    "ten Hove et al.",
    2024,
    "ten Hove D, Jorgensen TD, van der Ark LA. Updated guidelines on selecting an intraclass correlation "
    "coefficient for interrater reliability, with applications to incomplete observational designs. Psychol"
    " Methods. 2024;29(5):967-979.",
)
TIBSHIRANI = Work(
    "Tibshirani",
    1996,
    "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B. 1996;58(1):267-288.",
)
VEHTARI = Work(
    "Vehtari et al.",
    2021,
    "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner PC. Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC. Bayesian Anal. 2021;16(2):667-718.",
)
WALD = Work(
    "Wald",
    1940,
    "Wald A. A note on the analysis of variance with unequal class frequencies. Ann Math Stat. "
    "1940;11(1):96-100.",
)
WEERAHANDI = Work(
    "Weerahandi",
    1993,
    "Weerahandi S. Generalized confidence intervals. J Am Stat Assoc. 1993;88(423):899-905.",
)
WEIR = Work(
    "Weir",
    2005,
    "Weir JP. Quantifying test-retest reliability using the intraclass correlation coefficient and the SEM."
    " J Strength Cond Res. 2005;19(1):231-240.",
)
WELCH = Work(
    "Welch",
    1951,
    "Welch BL. On the comparison of several mean values: an alternative approach. Biometrika. "
    "1951;38(3-4):330-336.",
)
YUAN_LIN = Work(
    "Yuan and Lin",
    2006,
    "Yuan M, Lin Y. Model selection and estimation in regression with grouped variables. J R Stat Soc B. "
    "2006;68(1):49-67.",
)
ZOU = Work(
    "Zou",
    2013,
    "Zou GY. Confidence interval estimation for the Bland-Altman limits of agreement with multiple "
    "observations per individual. Stat Methods Med Res. 2013;22(6):630-642.",
)
ZOU_DONNER = Work(
    "Zou and Donner",
    2008,
    "Zou GY, Donner A. Construction of confidence limits about effect measures: a general approach. "
    "Stat Med. 2008;27(10):1693-1702.",
)
ZOU_HASTIE = Work(
    "Zou and Hastie",
    2005,
    "Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat Soc B. "
    "2005;67(2):301-320.",
)
