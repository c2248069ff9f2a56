"""What feedback gains, with a simulated user who answers from the gold labels."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import plots
from benchmarks.harness import Bench, Table
from benchmarks.metrics import accuracy
from benchmarks.simulated_user import SimulatedUser
from facetry.client import Organization
from facetry.client.connection import Json

# A task, its gold label, and the examples given for each cluster.
EXAMPLES = [
    ("related-3", "group", 10),
    ("newsgroups", "group", 5),
    ("webkb", "university", 10),
    ("books+dvd", "sentiment", 25),
    ("webkb", "page_type", 10),
    ("german", "topic", 5),
    ("hotels", "deceptive", 10),
    ("reuters stories", "place", 5),
]
TONE_SEEDS = {
    "positive": "great excellent wonderful love best",
    "negative": "boring waste disappointing worst poor",
}
TRAINING_SETS = [
    ("related-3", "group"),
    ("books+dvd", "sentiment"),
    ("webkb", "page_type"),
    ("german", "topic"),
    ("reuters stories", "place"),
]
REVIEWED = [
    ("mailbox", "folder"),
    ("german", "topic"),
    ("webkb", "page_type"),
    ("related-3", "group"),
    ("similar-3", "group"),
    ("newsgroups, 1,000", "group"),
    ("reuters stories", "topic"),
    ("hotels", "deceptive"),
]
CHOICES = ("review", "random", "errors only")
MANNERS = [("books+dvd", "sentiment"), ("hotels", "deceptive"), ("sentences", "sentiment")]
ROUND_SIZE = 10
JUDGED = range(0, 51, ROUND_SIZE)
MAILBOX_SEEDS = 2
"""The mailbox is small and its results vary, so it runs this many times as many seeds."""


def run(bench: Bench) -> list[Table]:
    tables = few_examples, training_sets, review_curves, corrected_manners, five_kinds
    return [table(bench) for table in tables]


def few_examples(bench: Bench) -> Table:
    rows = []
    for task, gold, n_each in EXAMPLES:
        user, scores = SimulatedUser(bench.upload(task), gold), []
        for seed in bench.seeds:
            given = user.draw(n_each, seed)
            first = user.first_clustering(seed)
            corrected = first.refine(user.judge(given, user.meanings(first)))
            scores.append(
                [
                    _logistic_regression(user, given),
                    user.score(user.confirm(given, seed), given),
                    user.score(first, given, user.meanings(first)),
                    user.score(corrected, given, user.meanings(first)),
                ]
            )
        rows.append([f"{task}: {gold}", f"{n_each} documents", *np.mean(scores, axis=0).tolist()])

    for task in "books+dvd", "electronics+kitchen":
        user = SimulatedUser(bench.upload(task), "sentiment")
        found = [user.corpus.cluster(seeds=TONE_SEEDS, seed=seed) for seed in bench.seeds]
        mean = float(np.mean([user.score(organization) for organization in found]))
        rows.append([f"{task}: sentiment", "5 words", None, mean, None, None])
    columns = ["task", "for each cluster", "logistic regression", "`confirmed` or `seeds`"]
    return Table(
        "Feedback: a few examples",
        [*columns, "clustering before", "after one round"],
        rows,
        "Accuracy on the documents that were not given. The last two columns give the same "
        "examples as `document` feedback on a plain clustering into the true number of clusters.",
    )


def training_sets(bench: Bench) -> Table:
    rows = []
    for task, gold in TRAINING_SETS:
        user, scores = SimulatedUser(bench.upload(task), gold), []
        for seed in bench.seeds:
            given = np.random.default_rng(seed).permutation(len(user.gold))[
                : len(user.gold) * 2 // 3
            ]
            ours = user.score(user.confirm(given, seed), given)
            scores.append([_logistic_regression(user, given), ours])
        rows.append([f"{task}: {gold}", *np.mean(scores, axis=0).tolist()])
    note = "Two thirds of the documents are `confirmed`. Accuracy on the other third."
    return Table(
        "Feedback: a full training set", ["task", "logistic regression", "Facetry"], rows, note
    )


def review_curves(bench: Bench) -> Table:
    curves = {}
    for task, gold in REVIEWED:
        user = SimulatedUser(bench.upload(task), gold)
        firsts = {seed: user.first_clustering(seed) for seed in bench.seeds}
        for choice in CHOICES:
            runs = [_curve(user, first, choice, seed) for seed, first in firsts.items()]
            curves[f"{task}: {gold}", choice] = np.mean(runs, axis=0).tolist()
    for choice in CHOICES:
        own = [curve for (_, chosen_by), curve in curves.items() if chosen_by == choice]
        curves["**mean**", choice] = np.mean(own, axis=0).tolist()
    if bench.images:
        plots.review_curves(bench.images / "review-curves.png", JUDGED, curves)
    return Table(
        "Feedback: answering review",
        ["task", "documents chosen by", *(f"{count} judged" for count in JUDGED)],
        [[*key, *curve] for key, curve in curves.items()],
        f"Accuracy on all documents, after each round of {ROUND_SIZE} judgements.",
    )


def corrected_manners(bench: Bench) -> Table:
    rows = []
    for task, gold in MANNERS:
        user = SimulatedUser(bench.upload(task), gold)
        curves = [
            _curve(user, user.best_dimension(seed), "errors only", seed) for seed in bench.seeds
        ]
        rows.append([f"{task}: {gold}", *np.mean(curves, axis=0).tolist()])
    note = "The same, correcting only errors, on a discovered dimension that cuts across subjects."
    columns = ["task", *(f"{count} judged" for count in JUDGED)]
    return Table("Feedback: correcting a tone", columns, rows, note)


def five_kinds(bench: Bench) -> Table:
    user = SimulatedUser(bench.upload("mailbox"), "folder")
    kinds: dict[str, Callable[[Organization], list[Json]]] = {
        "remove and replace the least pure cluster": user.removal,
        "judge 3 documents of each cluster": user.documents,
        "judge each cluster's first 10 keywords": user.keywords,
        "judge each cluster's people": user.people,
        "describe each cluster in 5 words": user.descriptions,
    }
    firsts = [user.first_clustering(seed) for seed in range(MAILBOX_SEEDS * len(bench.seeds))]

    def accuracies(organizations: list[Organization]) -> np.ndarray:
        return np.array([accuracy(user.uploaded.labels(own), user.gold) for own in organizations])

    before = accuracies(firsts)
    rows: list[list[object]] = [["none", float(before.mean()), None]]
    for kind, items in kinds.items():
        after = accuracies([first.refine(items(first)) for first in firsts])
        rows.append([kind, float(after.mean()), f"{(after > before).sum()} of {len(firsts)}"])
    note = "One round of one kind, on the mailbox task."
    return Table(
        "Feedback: the paper's five kinds",
        ["feedback", "accuracy", "seeds that gained"],
        rows,
        note,
    )


def _curve(user: SimulatedUser, organization: Organization, choice: str, seed: int) -> list[float]:
    meanings = user.meanings(organization)
    shuffled = np.random.default_rng(seed).permutation(len(user.gold))
    curve = [user.score(organization, meanings=meanings)]
    for start in JUDGED[:-1]:
        rows = user.suggested(organization) if choice == "review" else shuffled[start:]
        if choice == "errors only":
            rows = shuffled[~user.is_right(organization, meanings)[shuffled]]
        organization = organization.refine(user.judge(rows[:ROUND_SIZE], meanings))
        curve.append(user.score(organization, meanings=meanings))
    return curve


def _logistic_regression(user: SimulatedUser, given: np.ndarray) -> float:
    # Words that no example has would get no weight, and only slow the fit.
    features = user.tfidf[:, np.unique(user.tfidf[given].indices)]
    model = LogisticRegression(C=10, max_iter=300).fit(features[given], user.gold[given])
    others = np.setdiff1d(np.arange(len(user.gold)), given)
    return 100 * model.score(features[others], user.gold[others])
