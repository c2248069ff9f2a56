"""English function words.

The package that serves other languages lists "good", "best" and "problem" for English, and
scikit-learn takes a second to import for a list that has "bill" and "system". A word is left
out here if its stem also means something, as "several" and "mine" share theirs with "severe" and
"mining".
"""

_DETERMINERS = """
    a an the this that these those each every either neither both all any some no none another other
    others such same own few many much more most less least enough whole first third next former
    latter one two three four five six eight nine ten eleven twelve fifteen twenty forty fifty sixty
    hundred
"""
_PRONOUNS = """
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves who whom whose which what
    whoever whatever someone somebody something anyone anybody anything everyone everybody
    everything nobody nothing
"""
_VERBS = """
    am is are was were be been being have has had do does did done can cannot could may might must
    shall should will would become became seem seemed get go give take make made keep put see find
    please
"""
_PREPOSITIONS = """
    about above across after against along among amongst around as at before behind below beside
    besides between beyond by down due during except for from in into of off on onto out over per
    through throughout to toward towards under until up upon via with within without
"""
_CONJUNCTIONS = """
    and or nor but so yet if unless because since although though while whereas whether than when
    whenever where wherever whereby wherein why how however moreover nevertheless otherwise
    therefore thus hence meanwhile namely eg ie etc re
"""
_ADVERBS = """
    not never always often sometimes ever once again already still now then afterwards here there
    everywhere somewhere anywhere nowhere elsewhere back also too very only just even almost rather
    mostly perhaps indeed well else anyway somehow together alone further thereby
"""
_NEGATED = "ain aren can couldn didn doesn don hadn hasn haven isn shouldn wasn weren won wouldn"
_ENDINGS = ("", "'s", "'m", "'d", "'re", "'ve", "'ll")

_WORDS = " ".join([_DETERMINERS, _PRONOUNS, _VERBS, _PREPOSITIONS, _CONJUNCTIONS, _ADVERBS]).split()
ENGLISH_STOP_WORDS = frozenset(
    [word + ending for word in _WORDS for ending in _ENDINGS]
    + [f"{verb}'t" for verb in _NEGATED.split()]
)
