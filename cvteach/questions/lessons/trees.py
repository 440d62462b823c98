"""Lesson 6: trees that stop early."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question, shuffled
from cvteach.questions.writing import find_the_bug, number, table

LESSON = "06-trees"


@question("node_mistakes")
def leaf_mistakes(rng: Generator) -> Problem:
    counts = rng.choice(np.arange(2, 20), 3, replace=False)
    names = ["late", "risky", "safe"]
    return Problem(
        f"A leaf holds {counts[0]} late, {counts[1]} risky and {counts[2]} safe loans. "
        "How many of them does it get wrong?",
        Option(
            number(reference.node_mistakes(np.repeat(names, counts))),
            f"It predicts its majority class, {names[counts.argmax()]}, and misses all the rest.",
        ),
        [
            Option(number(counts.max()), "That many it gets right.", "accuracy-for-error"),
            Option(
                number(counts.min()),
                "That is the smallest class alone. With three classes, two are missed.",
                "two-classes-only",
            ),
            Option(
                number(counts.sum() - counts.min()),
                "That many would be wrong if it predicted the rarest class.",
                "not-the-majority",
            ),
        ],
    )


@question("error_reduction")
def reduction_by_hand(rng: Generator) -> Problem | None:
    n = pick(rng, [20, 25, 50])
    counts = rng.multinomial(n, rng.dirichlet(np.full(4, 2))).reshape(2, 2)
    before, after = counts.sum(axis=0).min(), counts.min(axis=1)
    if counts.min() == 0 or before == after.sum():
        return None
    reduction = reference.error_reduction([np.repeat([0, 1], child) for child in counts])
    return Problem(
        f"A node of {n} loans is split in two. By how much does its error rate fall?"
        + table({"Child": ["left", "right"], "Safe": counts[:, 0], "Risky": counts[:, 1]}),
        Option(
            number(reduction),
            f"The mistakes fall from {before} to {after[0]} + {after[1]}, out of {n} rows.",
        ),
        [
            Option(
                number(before / n - np.mean(after / counts.sum(axis=1))),
                "That averages the children's rates as if they were equally large.",
                "children-unweighted",
            ),
            Option(
                number(after.sum() / n),
                "That is the error rate after the split, not its fall.",
                "error-for-reduction",
            ),
            Option(
                number(1 - after.sum() / before),
                "That is the share of the mistakes that go. Divide by the rows instead.",
                "relative-reduction",
            ),
        ],
    )


@question("best_split")
def best_threshold(rng: Generator) -> Problem | None:
    x, y = np.cumsum(2 * rng.integers(1, 4, 8)), rng.choice(["safe", "risky"], 8)
    count = reference.node_mistakes
    mistakes = {(x[i - 1] + x[i]) / 2: count(y[:i]) + count(y[i:]) for i in range(1, 8)}
    found = reference.best_split(x[:, None], y)
    if found is None or sorted(mistakes.values())[1] == mistakes[found[1]]:
        return None
    fewest = mistakes.pop(found[1])
    return Problem(
        "Which split of these loans leaves the fewest mistakes?" + table({"Income": x, "Loan": y}),
        Option(
            f"Income ≤ {number(found[1])}",
            f"With each child predicting its majority, the mistakes come to {fewest}.",
        ),
        [
            Option(
                f"Income ≤ {number(threshold)}",
                f"Its children's mistakes come to {mistakes[threshold]}.",
                "better-split-missed",
            )
            for threshold in shuffled(rng, mistakes)[:3]
        ],
    )


@question("should_stop")
def which_rule_stops(rng: Generator) -> Problem | None:
    max_depth, size, least = int(rng.integers(3, 8)), pick(rng, [10, 20, 50]), rng.integers(1, 6)
    depth = max_depth - pick(rng, [0, 1, 1, 2])
    rows = pick(rng, [size, size + 1, 2 * size, 100])
    saved = rng.integers(0, 5)
    limits = max_depth, size, least / 100
    # Each rule is tried with the other two turned off.
    rules = {
        "The depth rule": (f"depth {depth} ≥ {max_depth}", (max_depth, 0, -1)),
        "The size rule": (f"{rows} rows ≤ {size}", (np.inf, size, -1)),
        "The error rule": (f"a reduction of {saved}/{rows} ≤ {limits[2]}", (np.inf, 0, limits[2])),
    }
    fired = [r for r in rules if reference.should_stop(depth, rows, saved / rows, *rules[r][1])]
    if len(fired) > 1:
        return None
    options = {
        rule: Option(rule, f"It needs {test}, which is {'true' if rule in fired else 'false'}.")
        for rule, (test, _) in rules.items()
    }
    why = "One rule is enough, and equality counts." if fired else "No rule's limit is reached."
    options["none"] = Option("None: it is split", why, "and-for-or")
    return Problem(
        "A tree has `max_depth={}`, `min_node_size={}` and `min_error_reduction={}`. ".format(
            *limits
        )
        + f"A node at depth {depth} has {rows} rows of mixed labels, and its best split would cut "
        f"its mistakes by {saved}. Which rule stops it?",
        options.pop(fired[0] if fired else "none"),
        list(options.values()),
    )


@question("choose_depth")
def depth_from_errors(rng: Generator) -> Problem | None:
    depths = np.array([1, 2, 4, 6, 9, 14])
    train = np.sort(rng.choice(np.arange(2, 24), 6, replace=False))[::-1]
    folds, test = rng.choice(np.arange(24, 38), (2, 6), replace=False)
    gaps = folds - train
    if np.sum(gaps == gaps.min()) > 1:
        return None
    rows = {"Training error, %": train, "CV error, %": folds, "Test error, %": test}
    return Problem(
        "Which depth should be chosen, if the test error is to stay an honest estimate?"
        + table({"Depth": depths, **rows}),
        Option(
            f"Depth {reference.choose_degree(depths, train, folds)}",
            "It has the lowest cross-validation error.",
        ),
        [
            Option(
                f"Depth {depths[test.argmin()]}",
                "Once the test rows have chosen, their error is too hopeful.",
                "tuned-on-test",
            ),
            Option(
                f"Depth {depths[-1]}",
                "Training error always votes for the deepest tree.",
                "chose-by-training-error",
            ),
            Option(
                f"Depth {depths[gaps.argmin()]}",
                "That has the smallest gap between training and CV error, which is not the aim.",
                "chose-smallest-gap",
            ),
        ],
    )


@question("grow_tree")
def grow_tree_bug(rng: Generator) -> Problem:
    code = """
        def grow(X, y, depth):
            if depth >= max_depth or len(set(y)) == 1:
                return {"label": majority(y)}
            column, threshold = best_split(X, y)
            left = X[:, column] <= threshold
            low = grow(X[left], y[left], depth + 1)
            high = grow(X[~left], y[~left], depth + 1)
            return {"split": (column, threshold), "left": low, "right": high}
    """
    bugs = {
        "depth >= max_depth => depth > max_depth": Option(
            "a node at the greatest depth is a leaf, and so is a pure one.",
            "The tree grows one level too deep.",
            "one-level-too-deep",
        ),
        "majority(y) => y[0]": Option(
            "a leaf predicts its commonest label.",
            "The first row's label need not be the commonest.",
            "not-the-majority",
        ),
        "y[left], depth + 1 => y[left], depth": Option(
            "the left child is one level deeper.",
            "Left branches never get deeper, so the limit misses them.",
            "depth-not-counted",
        ),
        "X[~left], y[~left] => X[left], y[left]": Option(
            "the right child gets the other rows.",
            "Both children get the same rows.",
            "same-rows-for-both-children",
        ),
    }
    task = "`grow(X, y, 0)` should grow a tree of at most `max_depth`, on rows that all differ."
    return find_the_bug(rng, task, code, bugs)


predict_full_tree = prediction(
    "With only the natural stops, the tree gets…",
    Option(
        "some of the loans wrong",
        "Some loans have the same features and different labels, and no question can part them.",
    ),
    Option(
        "all of the loans right",
        "That needs every two loans with different labels to differ in some feature.",
    ),
)

predict_deeper_tree = prediction(
    "As the tree grows deeper, which error can rise?",
    Option(
        "Only the cross-validation error",
        "A split never adds training mistakes, but it can fit noise.",
    ),
    Option(
        "Only the training error",
        "Each child predicts its own majority, which is never worse than its parent's.",
    ),
    Option(
        "Both of them",
        "A split can always keep its parent's prediction, so it adds no training mistakes.",
    ),
    Option("Neither of them", "Regions drawn around noisy points mislead on new rows."),
)

predict_income_question = prediction(
    "Among the loans with poor credit, asking about income…",
    Option(
        "leaves the error as it is",
        "Risky is still the majority in both children, so no prediction changes.",
    ),
    Option(
        "lowers the error",
        "The children are purer, but the error falls only if a child's majority changes.",
    ),
    Option("raises the error", "No split can add training mistakes."),
)

predict_three_branches = prediction(
    "Excellent, fair and poor credit are stopped, in turn, by…",
    Option(
        "agreeing labels, the size rule, the error rule",
        "All 16 excellent loans are safe, 3 rows are too few, and no question helps under poor.",
    ),
    Option(
        "the error rule, the size rule, agreeing labels",
        "The poor loans are a mix of safe and risky.",
    ),
    Option(
        "agreeing labels, the error rule, the size rule",
        "The size rule stops nodes of at most 10 rows, and poor has 21.",
    ),
)

predict_leaf_depths = prediction(
    "Leaves at many different depths will come from…",
    Option("the error rule", "It ends each branch where that branch's gains run out."),
    Option(
        "the depth limit",
        "It cuts every branch at the same depth, unless a natural stop comes first.",
    ),
)

predict_depth_twenty = prediction(
    "On new loans, depth 20 will do…",
    Option(
        "about as well as one question",
        "What the first few levels gain, the later ones lose by fitting noise.",
    ),
    Option("far better than one question", "Only on its training rows."),
    Option(
        "far worse than one question",
        "It overfits, but it also has the real patterns that its first levels found.",
    ),
)

predict_xor = prediction(
    "The first question gains…",
    Option(
        "nothing, so the error rule stops at the root",
        "Each half is still an even mix. The gain comes only with the second question.",
    ),
    Option(
        "half of the error, so the tree goes on", "One feature alone says nothing about the label."
    ),
    Option(
        "nothing, but the tree goes on to the second",
        "The rule is greedy: it never looks a question ahead.",
    ),
)

predict_random_xor = prediction(
    "With low-or-high features drawn at random, it stops at the root…",
    Option(
        "in about half of the samples",
        "Chance imbalance often lets a useless question gain more than the limit.",
    ),
    Option(
        "in all of the samples",
        "The first gain is sure to be zero only when the sample is exactly balanced.",
    ),
    Option("in none of the samples", "The imbalance is often too small to pass the limit."),
)
