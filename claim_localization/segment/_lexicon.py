"""The English words that tell a sentence's end from an abbreviation or a wrapped line. All are in lower case."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# No title and hardly any sentence ends in one of these.
DANGLING = word_set(
    """a about across after against along among an and are as at be been before between both but by can could during
    each either for from had has have how in including into is its like may near nor of on or our over per several such
    than that the their these this those through throughout to toward towards under using versus via was we were when
    where whether which while with within without would"""
)

# With a capital, these open a sentence: they are no part of a name.
OPENERS = (DANGLING - {"may", "per"}) | word_set(
    """according additionally all almost also although analyses analysis any based because besides compared consequently
    conversely currently data despite do does due even few finally findings first following further furthermore given
    hence here however if importantly indeed instead interestingly it little many meanwhile more moreover most much
    nevertheless next no none nonetheless not notably now once one only other others overall participants patients
    previous recent recently results second similarly since so some specifically studies subsequently surprisingly
    then there therefore they three thus together two unlike what whereas who why yet"""
)

# A line that holds one of these is more likely the start of a sentence than a title.
PROSE = word_set("are been had has have is our this was we were")

# These come before what they qualify, so their full stop never ends a sentence.
LEADING = word_set(
    """approx ca cf cv dr e.g eg eq eqn eqs fig figs i.e ie mr mrs mt prof pv ref refs ssp st subsp suppl syn v var viz
    vs"""
)

# These end no sentence when a number or a bracket follows.
BEFORE_NUMBER = word_set(
    """al apr art aug av avg c ch chap dec ed est etc exp expt feb jan jul jun mar max min no nos nov nr oct p pp resp
    sect sep sept sp spp tab vol wt"""
)

# These are as often inside a name as at a sentence's end.
IN_NAMES = word_set("co corp dept gen inc inst jr linn ltd mill ph.d sr univ")
