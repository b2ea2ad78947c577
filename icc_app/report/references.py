"""The works that manuscripts cite, by first author. Each guideline carries its own citation."""

ANDERS_HUBER = (
    "Anders S, Huber W. Differential expression analysis for sequence count data. "
    "Genome Biol. 2010;11(10):R106."
)
BOBB = (
    "Bobb JF, Valeri L, Claus Henn B, et al. Bayesian kernel machine regression for estimating the health "
    "effects of multi-pollutant mixtures. Biostatistics. 2015;16(3):493-508."
)
CARRICO = (
    "Carrico C, Gennings C, Wheeler DC, Factor-Litvak P. Characterization of weighted quantile sum "
    "regression for highly correlated data in a risk analysis setting. J Agric Biol Environ Stat. "
    "2015;20(1):100-120."
)
CHERNOZHUKOV = (
    "Chernozhukov V, Chetverikov D, Demirer M, et al. Double/debiased machine learning for treatment and "
    "structural parameters. Econom J. 2018;21(1):C1-C68."
)
FISHER = "Fisher RA. The use of multiple measurements in taxonomic problems. Ann Eugen. 1936;7(2):179-188."
GIBSON = (
    "Gibson EA, Nunez Y, Abuawad A, et al. An overview of methods to address distinct research questions on "
    "environmental mixtures: an application to persistent organic pollutants and leukocyte telomere length. "
    "Environ Health. 2019;18(1):76."
)
LAIRD_WARE = "Laird NM, Ware JH. Random-effects models for longitudinal data. Biometrics. 1982;38(4):963-974."
MCGRAW_WONG = (
    "McGraw KO, Wong SP. Forming inferences about some intraclass correlation coefficients. "
    "Psychol Methods. 1996;1(1):30-46."
)
PLEIL_REVIEW = (
    "Pleil JD, Wallace MAG, Stiegel MA, Funk WE. Human biomarker interpretation: the importance of "
    "intra-class correlation coefficients (ICC) and their calculations based on mixed models, ANOVA, and "
    "variance estimates. J Toxicol Environ Health B Crit Rev. 2018;21(3):161-180."
)
PLEIL_SOBUS = (
    "Pleil JD, Sobus JR. Estimating lifetime risk from spot biomarker data and intraclass correlation "
    "coefficients (ICC). J Toxicol Environ Health A. 2013;76(12):747-766."
)
ROUSSEEUW = (
    "Rousseeuw PJ. Silhouettes: a graphical aid to the interpretation and validation of cluster analysis. "
    "J Comput Appl Math. 1987;20:53-65."
)
SATTERTHWAITE = (
    "Satterthwaite FE. An approximate distribution of estimates of variance components. "
    "Biometrics Bulletin. 1946;2(6):110-114."
)
SHROUT_FLEISS = (
    "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. "
    "Psychol Bull. 1979;86(2):420-428."
)
STRAM_LEE = (
    "Stram DO, Lee JW. Variance components testing in the longitudinal mixed effects model. "
    "Biometrics. 1994;50(4):1171-1177."
)
TANNER = (
    "Tanner EM, Bornehag CG, Gennings C. Repeated holdout validation for weighted quantile sum regression. "
    "MethodsX. 2019;6:2855-2860."
)
TEN_HOVE = (
    "ten Hove D, Jorgensen TD, van der Ark LA. Updated guidelines on selecting an intraclass correlation "
    "coefficient for interrater reliability, with applications to incomplete observational designs. "
    "Psychol Methods. 2024;29(5):967-979."
)
TIBSHIRANI = (
    "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B. 1996;58(1):267-288."
)
VEHTARI = (
    "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner PC. Rank-normalization, folding, and localization: "
    "an improved R-hat for assessing convergence of MCMC. Bayesian Anal. 2021;16(2):667-718."
)
WALD = (
    "Wald A. A note on the analysis of variance with unequal class frequencies. "
    "Ann Math Stat. 1940;11(1):96-100."
)
WELCH = (
    "Welch BL. On the comparison of several mean values: an alternative approach. "
    "Biometrika. 1951;38(3-4):330-336."
)
YUAN_LIN = (
    "Yuan M, Lin Y. Model selection and estimation in regression with grouped variables. J R Stat Soc B. "
    "2006;68(1):49-67."
)
ZOU_HASTIE = (
    "Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat Soc B. "
    "2005;67(2):301-320."
)
