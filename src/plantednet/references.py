"""The papers behind the models, methods, scores and tests."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    """A paper, as docstrings and the bibliography of a results folder cite it.

    Parameters
    ----------
    key : str
        Its BibTeX key.
    authors : str
        As "Family, Given and Family, Given".
    year : int
        Of publication.
    title : str
        In plain text.
    venue : str
        The journal or the proceedings.
    volume : str, default ''
        Of the journal.
    pages : str, default ''
        A range such as "1-9", or the article's number.
    doi : str, default ''
        Without an address before it.
    """

    key: str
    authors: str
    year: int
    title: str
    venue: str
    volume: str = ""
    pages: str = ""
    doi: str = ""

    @property
    def short(self) -> str:
        names = [author.partition(",")[0] for author in self.authors.split(" and ")]
        return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'} ({self.year})"

    def __str__(self) -> str:
        place = ", ".join(filter(None, [f"{self.venue} {self.volume}".strip(), self.pages]))
        title = self.title if self.title.endswith("?") else f"{self.title}."
        return f"{self.short}. {title} {place}." + (f" doi:{self.doi}" if self.doi else "")


MUSCOLONI_2018 = Reference(
    "muscoloni2018",
    "Muscoloni, Alessandro and Cannistraci, Carlo Vittorio",
    2018,
    "A nonuniform popularity-similarity optimization (nPSO) model to efficiently generate "
    "realistic complex networks with communities",
    "New Journal of Physics",
    "20",
    "052002",
    "10.1088/1367-2630/aac06f",
)
ORMAN_2010 = Reference(
    "orman2010",
    "Orman, Günce K. and Labatut, Vincent",
    2010,
    "The effect of network realism on community detection algorithms",
    "International Conference on Advances in Social Networks Analysis and Mining (ASONAM)",
    pages="301-305",
    doi="10.1109/ASONAM.2010.70",
)
PAPADOPOULOS_2012 = Reference(
    "papadopoulos2012",
    "Papadopoulos, F. and Kitsak, M. and Serrano, M. Á. and Boguñá, M. and Krioukov, D.",
    2012,
    "Popularity versus similarity in growing networks",
    "Nature",
    "489",
    "537-540",
    "10.1038/nature11459",
)
ZUEV_2015 = Reference(
    "zuev2015",
    "Zuev, K. and Boguñá, M. and Bianconi, G. and Krioukov, D.",
    2015,
    "Emergence of soft communities from geometric preferential attachment",
    "Scientific Reports",
    "5",
    "9421",
)
LANCICHINETTI_2008 = Reference(
    "lancichinetti2008",
    "Lancichinetti, Andrea and Fortunato, Santo and Radicchi, Filippo",
    2008,
    "Benchmark graphs for testing community detection algorithms",
    "Physical Review E",
    "78",
    "046110",
    "10.1103/PhysRevE.78.046110",
)
LANCICHINETTI_2009 = Reference(
    "lancichinetti2009",
    "Lancichinetti, Andrea and Fortunato, Santo",
    2009,
    "Benchmarks for testing community detection algorithms on directed and weighted graphs with "
    "overlapping communities",
    "Physical Review E",
    "80",
    "016118",
)
GIRVAN_2002 = Reference(
    "girvan2002",
    "Girvan, M. and Newman, M. E. J.",
    2002,
    "Community structure in social and biological networks",
    "Proceedings of the National Academy of Sciences",
    "99",
    "7821-7826",
)
MOLLOY_1995 = Reference(
    "molloy1995",
    "Molloy, M. and Reed, B.",
    1995,
    "A critical point for random graphs with a given degree sequence",
    "Random Structures and Algorithms",
    "6",
    "161-179",
)
BARABASI_1999 = Reference(
    "barabasi1999",
    "Barabási, A. L. and Albert, R.",
    1999,
    "Emergence of scaling in random networks",
    "Science",
    "286",
    "509-512",
)
PONCELA_2008 = Reference(
    "poncela2008",
    "Poncela, J. and Gomez-Gardeñes, J. and Floria, L. M. and Sanchez, A. and Moreno, Y.",
    2008,
    "Complex cooperative networks from evolutionary preferential attachment",
    "PLoS ONE",
    "3",
    "e2449",
)
BLONDEL_2008 = Reference(
    "blondel2008",
    "Blondel, Vincent D. and Guillaume, Jean-Loup and Lambiotte, Renaud and Lefebvre, Etienne",
    2008,
    "Fast unfolding of communities in large networks",
    "Journal of Statistical Mechanics",
    pages="P10008",
    doi="10.1088/1742-5468/2008/10/P10008",
)
TRAAG_2019 = Reference(
    "traag2019",
    "Traag, V. A. and Waltman, L. and van Eck, N. J.",
    2019,
    "From Louvain to Leiden: guaranteeing well-connected communities",
    "Scientific Reports",
    "9",
    "5233",
    "10.1038/s41598-019-41695-z",
)
ROSVALL_2008 = Reference(
    "rosvall2008",
    "Rosvall, Martin and Bergstrom, Carl T.",
    2008,
    "Maps of random walks on complex networks reveal community structure",
    "Proceedings of the National Academy of Sciences",
    "105",
    "1118-1123",
    "10.1073/pnas.0706851105",
)
PONS_2005 = Reference(
    "pons2005",
    "Pons, Pascal and Latapy, Matthieu",
    2005,
    "Computing communities in large networks using random walks",
    "arXiv:physics/0512106",
)
CLAUSET_2004 = Reference(
    "clauset2004",
    "Clauset, A. and Newman, M. E. J. and Moore, C.",
    2004,
    "Finding community structure in very large networks",
    "Physical Review E",
    "70",
    "066111",
)
RAGHAVAN_2007 = Reference(
    "raghavan2007",
    "Raghavan, U. N. and Albert, R. and Kumara, S.",
    2007,
    "Near linear time algorithm to detect community structures in large-scale networks",
    "Physical Review E",
    "76",
    "036106",
)
CSARDI_2006 = Reference(
    "csardi2006",
    "Csárdi, G. and Nepusz, T.",
    2006,
    "The igraph software package for complex network research",
    "InterJournal",
    "Complex Systems",
    "1695",
)
VINH_2010 = Reference(
    "vinh2010",
    "Vinh, Nguyen Xuan and Epps, Julien and Bailey, James",
    2010,
    "Information theoretic measures for clusterings comparison: variants, properties, "
    "normalization and correction for chance",
    "Journal of Machine Learning Research",
    "11",
    "2837-2854",
)
DANON_2005 = Reference(
    "danon2005",
    "Danon, L. and Díaz-Guilera, A. and Duch, J. and Arenas, A.",
    2005,
    "Comparing community structure identification",
    "Journal of Statistical Mechanics",
    pages="P09008",
)
HUBERT_1985 = Reference(
    "hubert1985",
    "Hubert, L. and Arabie, P.",
    1985,
    "Comparing partitions",
    "Journal of Classification",
    "2",
    "193-218",
    "10.1007/BF01908075",
)
JERDEE_2024 = Reference(
    "jerdee2024",
    "Jerdee, Maximilian and Kirkley, Alec and Newman, Mark",
    2024,
    "Mutual information and the encoding of contingency tables",
    "arXiv:2405.05393",
)
GATES_2019 = Reference(
    "gates2019",
    "Gates, A. J. and Wood, I. B. and Hetrick, W. P. and Ahn, Y. Y.",
    2019,
    "Element-centric clustering comparison unifies overlaps and hierarchy",
    "Scientific Reports",
    "9",
    "8574",
    "10.1038/s41598-019-44892-y",
)
MCDAID_2011 = Reference(
    "mcdaid2011",
    "McDaid, Aaron F. and Greene, Derek and Hurley, Neil",
    2011,
    "Normalized mutual information to evaluate overlapping community finding algorithms",
    "arXiv:1110.2515",
)
LANCICHINETTI_KERTESZ_2009 = Reference(
    "lancichinettikertesz2009",
    "Lancichinetti, Andrea and Fortunato, Santo and Kertész, János",
    2009,
    "Detecting the overlapping and hierarchical community structure in complex networks",
    "New Journal of Physics",
    "11",
    "033015",
)
COLLINS_1988 = Reference(
    "collins1988",
    "Collins, Linda M. and Dent, Clyde W.",
    1988,
    "Omega: a general formulation of the Rand index of cluster recovery suitable for non-disjoint"
    " solutions",
    "Multivariate Behavioral Research",
    "23",
    "231-242",
    "10.1207/s15327906mbr2302_6",
)
YANG_2013 = Reference(
    "yang2013",
    "Yang, Jaewon and Leskovec, Jure",
    2013,
    "Overlapping community detection at scale: a nonnegative matrix factorization approach",
    "Proceedings of the Sixth ACM International Conference on Web Search and Data Mining",
    pages="587-596",
    doi="10.1145/2433396.2433471",
)
MEILA_2001 = Reference(
    "meila2001",
    "Meilă, Marina and Heckerman, David",
    2001,
    "An experimental comparison of model-based clustering methods",
    "Machine Learning",
    "42",
    "9-29",
    "10.1023/A:1007648401407",
)
KANNAN_2004 = Reference(
    "kannan2004",
    "Kannan, Ravi and Vempala, Santosh and Vetta, Adrian",
    2004,
    "On clusterings: good, bad and spectral",
    "Journal of the ACM",
    "51",
    "497-515",
    "10.1145/990308.990313",
)
NEWMAN_2004 = Reference(
    "newman2004",
    "Newman, M. E. J. and Girvan, M.",
    2004,
    "Finding and evaluating community structure in networks",
    "Physical Review E",
    "69",
    "026113",
    "10.1103/PhysRevE.69.026113",
)
LIBEN_NOWELL_2007 = Reference(
    "libennowell2007",
    "Liben-Nowell, D. and Kleinberg, J.",
    2007,
    "The link-prediction problem for social networks",
    "Journal of the American Society for Information Science and Technology",
    "58",
    "1019-1031",
    "10.1002/asi.20591",
)
ADAMIC_2003 = Reference(
    "adamic2003",
    "Adamic, L. A. and Adar, E.",
    2003,
    "Friends and neighbors on the Web",
    "Social Networks",
    "25",
    "211-230",
)
ZHOU_2009 = Reference(
    "zhou2009",
    "Zhou, T. and Lü, L. and Zhang, Y.-C.",
    2009,
    "Predicting missing links via local information",
    "The European Physical Journal B",
    "71",
    "623-630",
)
CANNISTRACI_2013 = Reference(
    "cannistraci2013",
    "Cannistraci, C. V. and Alanis-Lobato, G. and Ravasi, T.",
    2013,
    "From link-prediction in brain connectomes and protein interactomes to the "
    "local-community-paradigm in complex networks",
    "Scientific Reports",
    "3",
    doi="10.1038/srep01613",
)
LU_2015 = Reference(
    "lu2015",
    "Lü, L. and Pan, L. and Zhou, T. and Zhang, Y.-C. and Stanley, H. E.",
    2015,
    "Toward link predictability of complex networks",
    "Proceedings of the National Academy of Sciences",
    "112",
    "2325-2330",
)
LU_2011 = Reference(
    "lu2011",
    "Lü, Linyuan and Zhou, Tao",
    2011,
    "Link prediction in complex networks: a survey",
    "Physica A",
    "390",
    "1150-1170",
)
WATTS_1998 = Reference(
    "watts1998",
    "Watts, Duncan J. and Strogatz, Steven H.",
    1998,
    "Collective dynamics of 'small-world' networks",
    "Nature",
    "393",
    "440-442",
    "10.1038/30918",
)
NEWMAN_2002 = Reference(
    "newman2002",
    "Newman, M. E. J.",
    2002,
    "Assortative mixing in networks",
    "Physical Review Letters",
    "89",
    "208701",
)
CLAUSET_2009 = Reference(
    "clauset2009",
    "Clauset, A. and Shalizi, C. R. and Newman, M. E. J.",
    2009,
    "Power-law distributions in empirical data",
    "SIAM Review",
    "51",
    "661-703",
)
TELESFORD_2011 = Reference(
    "telesford2011",
    "Telesford, Q. K. and Joyce, K. E. and Hayasaka, S. and Burdette, J. H. and Laurienti, P. J.",
    2011,
    "The ubiquity of small-world networks",
    "Brain Connectivity",
    "1",
    "367-375",
    "10.1089/brain.2011.0038",
)
HUMPHRIES_2008 = Reference(
    "humphries2008",
    "Humphries, Mark D. and Gurney, Kevin",
    2008,
    "Network 'small-world-ness': a quantitative method for determining canonical network "
    "equivalence",
    "PLoS ONE",
    "3",
    "e0002051",
    "10.1371/journal.pone.0002051",
)
MUSCOLONI_2017 = Reference(
    "muscoloni2017",
    "Muscoloni, Alessandro and Cannistraci, Carlo Vittorio",
    2017,
    "Rich-clubness test: how to determine whether a complex network has or doesn't have a "
    "rich-club?",
    "arXiv:1704.03526",
)
HOLM_1979 = Reference(
    "holm1979",
    "Holm, Sture",
    1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics",
    "6",
    "65-70",
)
SATTERTHWAITE_1946 = Reference(
    "satterthwaite1946",
    "Satterthwaite, F. E.",
    1946,
    "An approximate distribution of estimates of variance components",
    "Biometrics Bulletin",
    "2",
    "110-114",
    "10.2307/3002019",
)
FRIEDMAN_1937 = Reference(
    "friedman1937",
    "Friedman, Milton",
    1937,
    "The use of ranks to avoid the assumption of normality implicit in the analysis of variance",
    "Journal of the American Statistical Association",
    "32",
    "675-701",
    "10.1080/01621459.1937.10503522",
)
DEMSAR_2006 = Reference(
    "demsar2006",
    "Demšar, Janez",
    2006,
    "Statistical comparisons of classifiers over multiple data sets",
    "Journal of Machine Learning Research",
    "7",
    "1-30",
)
SAADE_2014 = Reference(
    "saade2014",
    "Saade, Alaa and Krzakala, Florent and Zdeborová, Lenka",
    2014,
    "Spectral clustering of graphs with the Bethe Hessian",
    "Advances in Neural Information Processing Systems",
    "27",
    "406-414",
)
NEWMAN_2006 = Reference(
    "newman2006",
    "Newman, M. E. J.",
    2006,
    "Finding community structure in networks using the eigenvectors of matrices",
    "Physical Review E",
    "74",
    "036104",
    "10.1103/PhysRevE.74.036104",
)
REICHARDT_2006 = Reference(
    "reichardt2006",
    "Reichardt, Jörg and Bornholdt, Stefan",
    2006,
    "Statistical mechanics of community detection",
    "Physical Review E",
    "74",
    "016110",
    "10.1103/PhysRevE.74.016110",
)
PARES_2018 = Reference(
    "pares2018",
    "Parés, Ferran and Garcia-Gasulla, Dario and Vilalta, Armand and Moreno, Jonatan and "
    "Ayguadé, Eduard and Labarta, Jesús and Cortés, Ulises and Suzumura, Toyotaro",
    2018,
    "Fluid communities: a competitive, scalable and diverse community detection algorithm",
    "Complex Networks and Their Applications VI",
    pages="229-240",
    doi="10.1007/978-3-319-72150-7_19",
)
XIE_2011 = Reference(
    "xie2011",
    "Xie, Jierui and Szymanski, Boleslaw K. and Liu, Xiaoming",
    2011,
    "SLPA: uncovering overlapping communities in social networks via a speaker-listener "
    "interaction dynamic process",
    "IEEE International Conference on Data Mining Workshops (ICDMW)",
    pages="344-349",
    doi="10.1109/ICDMW.2011.154",
)
PEIXOTO_2014 = Reference(
    "peixoto2014",
    "Peixoto, Tiago P.",
    2014,
    "Efficient Monte Carlo and greedy heuristic for the inference of stochastic block models",
    "Physical Review E",
    "89",
    "012804",
    "10.1103/PhysRevE.89.012804",
)
GRAPH_TOOL_2014 = Reference(
    "graphtool2014",
    "Peixoto, Tiago P.",
    2014,
    "The graph-tool python library",
    "figshare",
    doi="10.6084/m9.figshare.1164194",
)
