"""The five research questions, and the methods that answer each (after Gibson et al., 2019)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    name: str
    suits: str
    limitations: str


@dataclass(frozen=True)
class ResearchQuestion:
    section: str
    text: str
    methods: dict[str, Method]


_UNSUPERVISED = "are formed without the outcome, so they may miss the exposures that matter for health."
_SHRUNK = (
    "Effects are taken as linear and additive. Coefficients are shrunk towards zero and have no p-values."
)

QUESTIONS = (
    ResearchQuestion(
        "Subgroups",
        "Are there subgroups with similar exposure?",
        {
            "kmeans": Method(
                "K-means",
                "Compact clusters of similar spread.",
                f"K-means always returns clusters, even from a continuum. They {_UNSUPERVISED}",
            ),
            "hierarchical": Method(
                "Hierarchical clustering",
                "A tree that shows how subgroups nest.",
                "An early merge is never undone, and a few outliers can reshape the tree. "
                f"Clusters {_UNSUPERVISED}",
            ),
        },
    ),
    ResearchQuestion(
        "Patterns",
        "Are there patterns of exposure?",
        {
            "pca": Method(
                "PCA",
                "A few uncorrelated summaries of the panel.",
                "Components are forced to be uncorrelated, which real sources seldom are. "
                f"They {_UNSUPERVISED}",
            ),
            "efa": Method(
                "Factor analysis",
                "Shared sources, which may be correlated.",
                "Other rotations fit equally well, and scores are treated as if measured. "
                f"Factors {_UNSUPERVISED}",
            ),
        },
    ),
    ResearchQuestion(
        "Selection",
        "Which exposures, or groups of them, matter?",
        {
            "lasso": Method(
                "Lasso",
                "The shortest list of exposures.",
                f"Of correlated exposures the lasso keeps one, almost by chance. {_SHRUNK}",
            ),
            "elastic_net": Method(
                "Elastic net",
                "Keeps correlated exposures together.",
                f"A harmless exposure can be kept because it rises with a harmful one. {_SHRUNK}",
            ),
            "group_lasso": Method(
                "Group lasso",
                "Keeps or drops whole groups. Needs groups.",
                f"A group is kept whole, so the result does not say which member matters. {_SHRUNK}",
            ),
        },
    ),
    ResearchQuestion(
        "Overall effect",
        "What is the overall effect?",
        {
            "wqs": Method(
                "WQS",
                "Weighted quantile sum regression: one index of all the exposures, with a weight for each.",
                "WQS takes every exposure to act in one direction, evenly over its quantiles and without "
                "interactions. The weights sum to 1 even when there is no effect to share out.",
            ),
        },
    ),
    ResearchQuestion(
        "Shape",
        "Is it non-linear, and do exposures interact?",
        {
            "bkmr": Method(
                "BKMR",
                "Bayesian kernel machine regression: a flexible surface over all the exposures. It is slow.",
                "Inclusion probabilities depend on the priors, and bends and interactions need large "
                "samples. Hierarchical selection admits one exposure of a group at a time, so it cannot "
                "see two members act together.",
            ),
        },
    ),
)
METHODS = {key: method for question in QUESTIONS for key, method in question.methods.items()}
