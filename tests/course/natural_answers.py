"""Model-written ways to write each line of two short answers, the likeliest first.

A simulated student draws each line independently, so two who agree do so by chance.
"""

KFOLD = [
    ["def kfold_split(n, k, rng):"],
    [
        "idx = rng.permutation(n)",
        "idx = np.arange(n)\n    rng.shuffle(idx)",
        "idx = rng.permutation(np.arange(n))",
        "idx = rng.choice(n, n, replace=False)",
    ],
    [
        "folds = np.array_split(idx, k)",
        "folds = [idx[i::k] for i in range(k)]",
        "folds = [idx[i * n // k : (i + 1) * n // k] for i in range(k)]",
    ],
    ["out = []", "out = list()"],
    [
        "for i in range(k):\n        val = folds[i]",
        "for i, val in enumerate(folds):",
        "for i in range(len(folds)):\n        val = folds[i]",
    ],
    [
        "    train = np.concatenate([folds[j] for j in range(k) if j != i])",
        "    train = np.concatenate(folds[:i] + folds[i + 1 :])",
        "    train = np.setdiff1d(idx, val)",
        "    train = idx[~np.isin(idx, val)]",
        "    train = np.array([r for r in idx if r not in val])",
    ],
    ["    out.append((train, val))", "    out += [(train, val)]"],
    ["return out"],
]
CV_ERROR = [
    ["def cv_error(make_model, X, y, splits):"],
    ["errors = []"],
    ["for train, val in splits:", "for split in splits:\n        train, val = split"],
    [
        "    model = make_model()\n        model.fit(X[train], y[train])",
        "    model = make_model().fit(X[train], y[train])",
        "    A, b = X[train], y[train]\n        model = make_model()\n        model.fit(A, b)",
    ],
    [
        "    pred = model.predict(X[val])\n        errors.append(np.mean((y[val] - pred) ** 2))",
        "    pred = model.predict(X[val])\n        errors.append(np.mean((pred - y[val]) ** 2))",
        "    errors.append(np.mean((model.predict(X[val]) - y[val]) ** 2))",
        "    errors.append(cv.mse(y[val], model.predict(X[val])))",
        "    r = y[val] - model.predict(X[val])\n        errors.append((r**2).mean())",
    ],
    ["return np.mean(errors)", "return float(np.mean(errors))", "return sum(errors) / len(errors)"],
]
UNUSUAL = """def kfold_split(n, k, rng):
    pool = sorted(range(n), key=lambda row: rng.random())
    hands = {place: set() for place in range(k)}
    while pool:
        hands[len(pool) % k].add(pool.pop())
    everything = frozenset().union(*hands.values())
    return tuple((sorted(everything - hand), sorted(hand)) for hand in hands.values())"""


def natural(lines, rng):
    picks = (rng.choices(ways, [0.5**n for n in range(len(ways))])[0] for ways in lines)
    return "\n    ".join(picks)
