"""The works that the Methods may cite. Cite them by author and year: (Holm, 1979), Chawla et al. (2002)."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    authors: str
    year: int
    work: str
    doi: str = ""

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.work}." + f" https://doi.org/{self.doi}" * bool(self.doi)

    def is_cited_in(self, text: str) -> bool:
        first_author, others = self.authors.partition(",")[0], r"(?: et al\.?|(?:, \w+)*,? (?:and|&) \w+)?"
        return bool(re.search(rf"\b{first_author}{others}(?:['’]s)?,? \(?(?:\d{{4}}, )*{self.year}\b", text))


REFERENCES = (
    Reference(
        "Chawla, N. V., Bowyer, K. W., Hall, L. O., & Kegelmeyer, W. P.",
        2002,
        "SMOTE: Synthetic minority over-sampling technique. Journal of Artificial Intelligence Research, 16, "
        "321–357",
        "10.1613/jair.953",
    ),
    Reference(
        "Cohen, J.",
        1960,
        "A coefficient of agreement for nominal scales. Educational and Psychological Measurement, 20(1), "
        "37–46",
        "10.1177/001316446002000104",
    ),
    Reference(
        "Cohen, J.",
        1968,
        "Weighted kappa: Nominal scale agreement with provision for scaled disagreement or partial credit. "
        "Psychological Bulletin, 70(4), 213–220",
        "10.1037/h0026256",
    ),
    Reference(
        "Dawid, A. P., & Skene, A. M.",
        1979,
        "Maximum likelihood estimation of observer error-rates using the EM algorithm. Journal of the Royal "
        "Statistical Society, Series C (Applied Statistics), 28(1), 20–28",
        "10.2307/2346806",
    ),
    Reference(
        "Friedman, J. H.",
        2001,
        "Greedy function approximation: A gradient boosting machine. The Annals of Statistics, 29(5), "
        "1189–1232",
        "10.1214/aos/1013203451",
    ),
    Reference(
        "Geurts, P., Ernst, D., & Wehenkel, L.",
        2006,
        "Extremely randomized trees. Machine Learning, 63(1), 3–42",
        "10.1007/s10994-006-6226-1",
    ),
    Reference(
        "Holm, S.",
        1979,
        "A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6(2), "
        "65–70",
    ),
    Reference(
        "Landis, J. R., & Koch, G. G.",
        1977,
        "The measurement of observer agreement for categorical data. Biometrics, 33(1), 159–174",
        "10.2307/2529310",
    ),
    Reference(
        "Lemaître, G., Nogueira, F., & Aridas, C. K.",
        2017,
        "Imbalanced-learn: A Python toolbox to tackle the curse of imbalanced datasets in machine learning. "
        "Journal of Machine Learning Research, 18(17), 1–5",
    ),
    Reference(
        "Lundberg, S. M., & Lee, S.-I.",
        2017,
        "A unified approach to interpreting model predictions. Advances in Neural Information Processing "
        "Systems, 30, 4765–4774",
    ),
    Reference(
        "Mann, H. B., & Whitney, D. R.",
        1947,
        "On a test of whether one of two random variables is stochastically larger than the other. The "
        "Annals of Mathematical Statistics, 18(1), 50–60",
        "10.1214/aoms/1177730491",
    ),
    Reference(
        "Matthews, B. W.",
        1975,
        "Comparison of the predicted and observed secondary structure of T4 phage lysozyme. Biochimica et "
        "Biophysica Acta (BBA) - Protein Structure, 405(2), 442–451",
        "10.1016/0005-2795(75)90109-9",
    ),
    Reference(
        "Mothilal, R. K., Sharma, A., & Tan, C.",
        2020,
        "Explaining machine learning classifiers through diverse counterfactual explanations. Proceedings of "
        "the 2020 Conference on Fairness, Accountability, and Transparency, 607–617",
        "10.1145/3351095.3372850",
    ),
    Reference(
        "Northcutt, C., Jiang, L., & Chuang, I.",
        2021,
        "Confident learning: Estimating uncertainty in dataset labels. Journal of Artificial Intelligence "
        "Research, 70, 1373–1411",
        "10.1613/jair.1.12125",
    ),
    Reference(
        "Pedregosa, F., Varoquaux, G., Gramfort, A., Michel, V., Thirion, B., Grisel, O., et al.",
        2011,
        "Scikit-learn: Machine learning in Python. Journal of Machine Learning Research, 12, 2825–2830",
    ),
    Reference(
        "Rasmussen, C. E., & Williams, C. K. I.", 2006, "Gaussian processes for machine learning. MIT Press"
    ),
    Reference(
        "Ribeiro, M. T., Singh, S., & Guestrin, C.",
        2016,
        "“Why should I trust you?”: Explaining the predictions of any classifier. Proceedings of the 22nd "
        "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining, 1135–1144",
        "10.1145/2939672.2939778",
    ),
    Reference(
        "Wilson, E. B.",
        1927,
        "Probable inference, the law of succession, and statistical inference. Journal of the American "
        "Statistical Association, 22(158), 209–212",
        "10.1080/01621459.1927.10502953",
    ),
)


def cited_in(text: str) -> list[Reference]:
    return [reference for reference in REFERENCES if reference.is_cited_in(text)]
