"""Abstracts written for the demo. The studies and their numbers are invented."""

WALKING = (
    "Evening walks and blood pressure in older adults\n"
    "Hypertension is common in later life, and many patients wish to avoid further medication. We randomly assigned "
    "412 adults aged 65 to 80 to a 30-minute walk each evening or to usual care, and followed them for one year. "
    "Systolic blood pressure fell by 7.4 mmHg in the walking group and by 1.1 mmHg with usual care (p < 0.001). Falls "
    "were equally rare in both groups. We conclude that a daily walk lowers blood pressure in older adults."
)
VITAMIN = (
    "Vitamin D and winter infections in schoolchildren\n"
    "Vitamin D is widely sold as protection against colds. In a double-blind trial, 1,260 children took vitamin D or a "
    "placebo through two winters. Parents recorded symptoms in weekly diaries. Children had 2.9 respiratory infections "
    "a year with vitamin D and 2.8 with placebo. Vitamin D supplements did not prevent respiratory infections in "
    "children."
)
SHRUB = (
    "Herbivores of an invasive shrub at home and abroad\n"
    "Why some introduced plants spread is still debated. We surveyed 24 populations of a shrub in its native range and "
    "27 in its introduced range. Introduced populations hosted a third as many insect herbivores and lost 70% less "
    "leaf area. Excluding insects doubled seed output in the native range only. Escape from natural enemies therefore "
    "helps to explain this invasion."
)
LIBRARY = (
    WALKING,
    "Supervised walking after retirement\n"
    "Exercise is often advised for hypertension. We enrolled 190 retired adults in a trial of daily walking. "
    "After six months, blood pressure was the same in walkers and controls. Daily walking improved sleep, but did not "
    "lower blood pressure in these older adults.",
    "Home monitors for blood pressure\n"
    "We compared five home blood pressure monitors with readings taken at a clinic. Four agreed to within 5 mmHg. "
    "Wrist monitors were the least accurate.",
    VITAMIN,
    SHRUB,
)
WALKING_CLAIM = "Daily walking lowers blood pressure in older adults."
HYPOTHESES = (
    "Enemy release: The absence of enemies in the exotic range is a cause of invasion success.\n"
    "Propagule pressure: Species that are introduced more often and in greater numbers are more likely to invade."
)
# What each shows, then its abstract, claim and hypotheses.
QUESTIONS = {
    "What does it claim?": [WALKING, "", ""],
    "Does walking lower blood pressure?": [WALKING, WALKING_CLAIM, ""],
    "Does vitamin D prevent infections?": [VITAMIN, "Vitamin D prevents respiratory infections in children.", ""],
    "Which hypothesis does it test?": [SHRUB, "", HYPOTHESES],
}
