"""Every number that decides what is tried, how much is read, and which candidate wins.

A loss is a Brier score, in which 0.02 is worth about one or two points of accuracy. The settings of
the estimators themselves, such as their regularisation, are in `linear` and `stacking`.
"""

from decidedly.teaching.features.kinds import FeatureKind

# --- Cross-validation

FOLDS = 5
# A fit on few examples misses each one that is held out, so fewer are held out at a time.
FOLDS_FOR_FEW_EXAMPLES = 10
FEW_EXAMPLES = 300

# --- Which candidate wins: the lowest loss, once each has paid the price of its features

# Two losses count as about equal within a tolerance. It shrinks with the best loss, since a small
# gain is then a large share of the errors that are left:
#     min(MAX_TOLERANCE, MIN_TOLERANCE + TOLERANCE_PER_LOSS * loss)
MIN_TOLERANCE = 0.005
MAX_TOLERANCE = 0.02
TOLERANCE_PER_LOSS = 0.15
# This is how far features must lower the loss, in tolerances, to be worth the time that they will
# add to every later answer.
FEATURE_PRICES = {
    FeatureKind.EMBEDDING: 0.0,
    FeatureKind.NGRAMS: 0.0,
    FeatureKind.LARGE_EMBEDDING: 0.25,
    FeatureKind.HIDDEN_STATE: 1.0,
    FeatureKind.PROBABILITIES: 1.25,
}

# --- Which features are worth fetching

# A candidate that is right this often in cross-validation counts as accurate.
ACCURATE = 0.7
# Over more outcomes than this, n-grams were found to add nothing to an accurate embedding.
MAX_OUTCOMES_FOR_NGRAMS_IF_ACCURATE = 20
# The cost of n-grams and of the judge's probabilities grows with the number of outcomes.
MAX_OUTCOMES_FOR_NGRAMS = 100
MAX_OUTCOMES_FOR_PROBABILITIES = 100
# The large encoder would take too long over more text than this.
MAX_CHARS_FOR_LARGE_EMBEDDING = 1_000_000
# An encoder reads about this much of one text, so the rest does not count towards that limit.
CHARS_READ_BY_ENCODER = 1000

# --- The judge's trial: the first examples, which it reads before it has shown that it helps

# The trial's budget is in cells, each one question about one text. A longer text than this counts
# as more than one cell.
CHARS_PER_CELL = 400
# Fewer examples than this show nothing, whatever the budget.
MIN_SAMPLE = 10
# A trial with fewer examples of each outcome than this cannot learn the outcomes.
MIN_TRIAL_PER_OUTCOME = 5
# The judge reads on if its candidate's lead in the trial is over this many standard errors.
WINNING_Z = 1.0

# --- Whether a candidate may replace the judge's untaught answer

# The first sample of untaught answers is the trial divided by this. While it leaves the comparison
# open it doubles, up to MAX_UNTAUGHT_SAMPLE or the size of the trial, whichever is more.
FIRST_SAMPLE_DIVISOR = 3
MAX_UNTAUGHT_SAMPLE = 300
# A candidate is no worse if it is unlikely to lose more accuracy than this.
HARMLESS_ACCURACY_LOSS = 0.02
# "Unlikely" means one chance in four or, while more answers are still cheap, one in ten.
NO_WORSE_Z = 0.67
CAUTIOUS_NO_WORSE_Z = 1.28
# A candidate that is this many standard errors behind has lost, and no more answers are fetched.
CLEARLY_WORSE_Z = 2.0
# This is added to the count of disagreements, so that a handful of examples never looks certain.
DISAGREEMENT_PADDING = 4

# --- Lopsided and incomplete labels

# A Noul is lopsided if one side has less than this share of the labels. Always giving the other
# side would then look accurate, so the F1 of the rare side counts as well.
RARE_SIDE_SHARE = 1 / 3
# The rare side is never given as the answer when its probability is below this.
MIN_RARE_SIDE_PROBABILITY = 0.25
# A classifier cannot learn an outcome that has no label. Such outcomes keep their untaught
# probabilities, unless they are so small a share of all outcomes that it hardly matters, or the
# labels are so many that they must be rare rather than missed.
NEGLIGIBLE_SHARE_OF_OUTCOMES = 0.1
AMPLE_EXAMPLES = 300
