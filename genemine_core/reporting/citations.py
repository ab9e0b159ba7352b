"""The papers that the sections cite."""

LI = (
    "Li X, Rao S, Wang Y, Gong B (2004). Gene mining: a novel and powerful ensemble decision approach to hunting for "
    "disease genes using microarray expression profiling. Nucleic Acids Research 32(9):2685–2694."
)
GUO = (
    "Guo S-B, Lyu MR, Lok T-M (2006). Gene selection based on mutual information for the classification of "
    "multi-class cancer. Lecture Notes in Bioinformatics 4115:454–463."
)
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in microarray "
    "experiments. Statistical Applications in Genetics and Molecular Biology 3(1), Article 3."
)
ASHBURNER = "Ashburner M et al. (2000) Gene Ontology: tool for the unification of biology. Nature Genetics 25:25–29."
NADEAU = "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239–281."
PEDREGOSA = "Pedregosa F et al. (2011). Scikit-learn: machine learning in Python. J Mach Learn Res 12:2825–2830."
