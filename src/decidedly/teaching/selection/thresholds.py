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
    FeatureKind.MULTILINGUAL_EMBEDDING: 0.0,
    FeatureKind.NGRAMS: 0.0,
    FeatureKind.TFIDF: 0.0,
    FeatureKind.LARGE_EMBEDDING: 0.25,
    FeatureKind.HIDDEN_STATE: 1.0,
    FeatureKind.PROBABILITIES: 1.25,
}

# --- Which features are worth fetching

# A candidate that is right this often in cross-validation counts as accurate.
ACCURATE = 0.7
# Over more outcomes than this, n-grams and TF-IDF were found to add nothing to an accurate
# embedding. They are tried all the same unless it leads the TF-IDF baseline by this much.
MAX_OUTCOMES_FOR_NGRAMS_IF_ACCURATE = 20
SAFE_LEAD_OVER_BASELINE = 0.03
# The cost of n-grams and of the judge's probabilities grows with the number of outcomes.
MAX_OUTCOMES_FOR_NGRAMS = 100
MAX_OUTCOMES_FOR_PROBABILITIES = 100
# From this mean length in tokens, the small encoder does no better than TF-IDF, so even a bare
# `embed` tries the large one.
LONG_TEXT_TOKENS = 100
# An encoder is passed over if it cannot read more than this share of the texts.
MAX_UNREADABLE_SHARE = 0.1

# --- The bound on all work, counted in tokens that the judge reads

# The default judge reads about 60 tokens a second on two cores, so the default is ten minutes.
DEFAULT_JUDGE_CELLS = 300
TOKENS_PER_CELL = 120
JUDGE_TOKENS_PER_MINUTE = 3600
# An encoder reads so many tokens in the time that the judge takes over one.
ENCODER_SPEEDS = {
    FeatureKind.EMBEDDING: 150,
    FeatureKind.MULTILINGUAL_EMBEDDING: 100,
    FeatureKind.LARGE_EMBEDDING: 30,
}
# The encoders may use this share of the bound. Past it the large one is left out, and then labels.
MAX_SHARE_FOR_ENCODERS = 0.6
# An untaught encoder reads each sentence again, so its answers are sampled past this many tokens.
MAX_TOKENS_FOR_UNTAUGHT_ENCODER = 200_000
# The judge reads the end of its prompt after each text, and for an answer some of each option.
PROMPT_TOKENS = 10
TOKENS_PER_OUTCOME = 4
MAX_OUTCOME_TOKENS = 60

# --- The judge's trial: the first examples, which it reads before it has shown that it helps

# The trial has an example for each cell, as far as these shares of the judge's tokens go.
SHARE_FOR_TRIAL = 0.5
SHARE_FOR_FIRST_SAMPLE = 0.25
# Features that win may take this share of the tokens that are left. The rest is for untaught
# answers, which they must then be shown to match.
SHARE_FOR_READING_ON = 2 / 3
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
# A lopsided Noul gives up accuracy to find its rare side, and from this F1 that is a fair trade.
USEFUL_F1 = 0.5
# The rare side is never given as the answer when its probability is below this.
MIN_RARE_SIDE_PROBABILITY = 0.25
# A classifier cannot learn an outcome that has no label. Such outcomes keep their untaught
# probabilities, unless they are so small a share of all outcomes that it hardly matters, or the
# labels are so many that they must be rare rather than missed.
NEGLIGIBLE_SHARE_OF_OUTCOMES = 0.1
AMPLE_EXAMPLES = 300
