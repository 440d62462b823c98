"""Slips of programming that any exercise can meet. `edits` undoes them, and `locating` tries it."""

from cvteach.checks.engine.common_mistakes import BEST_ERROR_STALE
from cvteach.checks.engine.exercise import Mistake

RETURN_IN_LOOP = Mistake(
    "return-inside-loop",
    "Returned from inside the loop",
    "`return` ends the function at once, so the later passes never run. Check its indentation.",
)
ADDED_FOR_JOINED = Mistake(
    "added-for-joined",
    "Added arrays in place of joining them",
    "`+` joins lists, but adds arrays entry by entry. `np.concatenate` joins them.",
)
DELETED_BY_POSITION = Mistake(
    "deleted-by-position",
    "Gave np.delete values in place of positions",
    "It takes out whatever stands at those places. `np.setdiff1d` takes out the values themselves.",
)
TRUNCATED = Mistake(
    "stored-as-integers",
    "Stored fractions in an array of integers",
    "An array made like another, or filled with 0, may hold integers, which drop every fraction.",
)
EQUALS_NAN = Mistake(
    "compared-with-nan",
    "Looked for NaN with == or !=",
    "NaN equals nothing, not even itself. `np.isnan` finds it.",
)
LENGTH_OF_WHERE = Mistake(
    "length-of-where",
    "Counted the axes of a mask, not its rows",
    "`np.where(mask)` gives a tuple, with an array for each axis. `mask.sum()` counts the rows.",
)
NEGATIVE_INDEX = Mistake(
    "minus-to-leave-out",
    "Used a negative index to leave a row out",
    "Unlike R, Python reads `X[-i]` as one row, counted from the end. `np.delete` leaves one out.",
)
IS_FOR_EQUALS = Mistake(
    "is-for-equals",
    "Compared values with is",
    "`is` asks whether two things are one object. `==` and `!=` compare their values.",
)
RANGE_COMPARED = Mistake(
    "range-compared-whole",
    "Compared a whole range with one number",
    "That gives a single True or False. An array, as from `np.arange`, gives one for each entry.",
)
KEY_ABSENT = Mistake(
    "key-may-be-absent",
    "Looked up a key that is not always there",
    "A label that never occurs has no entry. A dict's `get` takes a value to give in that case.",
)
STAR_MISSING = Mistake(
    "star-missing",
    "Passed several values as one argument",
    "The function wants them one by one. A `*` before a collection spreads it out.",
)
AXIS_MISSING = Mistake(
    "axis-missing",
    "Left out the axis",
    "Without `axis`, numpy treats a table as one flat list. Say which way to work.",
)
MATRIX_PRODUCT = Mistake(
    "star-for-matrix-product",
    "Wrote * for a matrix product",
    "`*` multiplies entry by entry. Matrices are multiplied with `@`.",
)
BOUNDARY = Mistake(
    "wrong-on-equality",
    "Took the wrong side when two values are equal",
    "Read the task again for what should happen on a tie, or exactly at the limit.",
)
COMPARISON = Mistake(
    "wrong-comparison", "Used the wrong comparison", "Say in words when it should be true."
)
LOGIC = Mistake(
    "wrong-condition",
    "Got a condition the wrong way round",
    "Check `and` against `or`, `any` against `all`, True against False, and any `not` or `~`.",
)
LOOP_EXIT = Mistake(
    "wrong-loop-exit",
    "Left a loop in the wrong way, or not at all",
    "`return` ends the function, `break` the loop and `continue` one pass. Else the loop goes on.",
)
BRANCHES = Mistake(
    "if-for-elif",
    "Mixed up if and elif",
    "A new `if` is tested whatever came before. `elif` is tested only if nothing above it held.",
)
AXIS = Mistake(
    "wrong-axis",
    "Worked along the wrong axis",
    "`axis=0` goes down the columns, `axis=1` across. `shape[0]` counts the rows.",
)
INSIDE_LOOP = Mistake(
    "line-inside-loop",
    "Repeated in a loop what belongs outside it",
    "This runs on every pass. Should it run just once, before the loop or after it?",
)
OUTSIDE_LOOP = Mistake(
    "line-outside-loop",
    "Left outside a loop what every pass needs",
    "This runs only once for the whole loop. Check its place and its indentation.",
)
INSIDE_IF = Mistake(
    "line-inside-if",
    "Put under an if what should always run",
    "This is skipped whenever the condition goes the other way. Check its indentation.",
)
OUTSIDE_IF = Mistake(
    "line-outside-if",
    "Left outside an if what depends on it",
    "This runs whether or not the condition above it holds. Check its indentation.",
)
FUNCTION = Mistake(
    "wrong-function",
    "Used a function in place of a close relative",
    "Print what each call gives. `min` is not `argmin`, `sum` is not `mean` or `len`, `append` is "
    "not `extend`, and `mean` is not `nanmean`.",
)
RUNNING_TOTAL = Mistake(
    "wrong-update",
    "Updated a variable in the wrong way",
    "`=` forgets the old value, and `+=` adds to it. Which do you need?",
)
START = Mistake(
    "wrong-starting-value",
    "Started from the wrong value",
    "A total starts from nothing, and a best so far from a value that anything beats.",
)
OPERATOR = Mistake(
    "wrong-operator",
    "Used the wrong arithmetic operator",
    "Work the formula through by hand on this input. Mind that `//` rounds down.",
)
BRACKETS = Mistake(
    "brackets-misplaced",
    "Grouped a formula wrongly",
    "`**` acts first, then `*` and `/`, then `+` and `-`, then `&` and `|`, then comparisons. "
    "Where should each bracket open and close?",
)
SWAPPED = Mistake(
    "values-swapped", "Put two values in the wrong order", "Which of them should come first?"
)
SLICE_SIDE = Mistake(
    "wrong-side-of-slice",
    "Took the wrong side of a cut",
    "`[:n]` is the first n items, and `[n:]` is the rest.",
)
NOT_COPIED = Mistake(
    "not-copied",
    "Shared a value where a copy is needed",
    "Two names for one list, dict or array both see every later change.",
)
RESULT_DROPPED = Mistake(
    "result-dropped",
    "Threw away what a call returned",
    "This call gives a new value, and leaves the old one as it was. Keep the result.",
)
OFF_BY_ONE = Mistake(
    "one-out",
    "A number is one too high or too low",
    "Count by hand on this input. Positions start at 0, and a range stops just before its end.",
)
VARIABLE = Mistake(
    "wrong-variable",
    "Used one variable in place of another",
    "Say what each name holds at this point. Is it the one that you mean?",
)
FIXED_NUMBER = Mistake(
    "fixed-number",
    "Wrote a fixed number in place of a variable",
    "One value cannot suit every input and every pass. Which name holds the right one?",
)
NUMBERS_AS_MASK = Mistake(
    "numbers-as-mask",
    "Used 0 and 1 as if they were False and True",
    "In square brackets they are row numbers, and `~` makes them -1 and -2. A comparison gives "
    "a real mask.",
)
NAME_REUSED = Mistake(
    "name-reused",
    "Overwrote a variable that is still needed",
    "This gives a new value to a name whose old value is used later. Choose another name.",
)
POSITION = Mistake(
    "position-for-value",
    "Used a position in place of the value at it",
    "A counter, or the result of `argmin`, says only where something is. Look it up.",
)
NOT_INDEXED = Mistake(
    "not-indexed",
    "Used a whole array in place of a part of it",
    "Which rows or entries do you mean here? Pick them out with square brackets.",
)
LINE_ORDER = Mistake(
    "lines-out-of-order",
    "Put two lines in the wrong order",
    "Compare this with the line that follows it. Which has to come first?",
)
EXTRA_LINE = Mistake(
    "extra-line",
    "Added a line that spoils the result",
    "Your function is right without it. What does the task say should happen here?",
)
EXTRA_STEP = Mistake(
    "extra-operation",
    "Applied one operation too many",
    "One call, index or term does not belong. Print the value before and after each.",
)
STEP_MISSING = Mistake(
    "operation-missing",
    "Left out one operation",
    "One value is not yet in the form that you need.",
)

# Those whose edits reach past the line at fault, and those with too many to try also in pairs.
OF_PLACE = (
    *(RETURN_IN_LOOP, INSIDE_LOOP, OUTSIDE_LOOP, INSIDE_IF, OUTSIDE_IF),
    *(LINE_ORDER, NAME_REUSED, BEST_ERROR_STALE, LOOP_EXIT),
)
MANY = (VARIABLE, FIXED_NUMBER, NOT_INDEXED, OFF_BY_ONE, EXTRA_STEP)
OF_INDEX = (VARIABLE, OFF_BY_ONE)  # but X and y are often indexed alike
# The idea may well be right, so these are given as the cause even behind the name of a wrong idea.
# Other edits can mend an answer by luck, as `zeros` for `ones` does a column that does not belong.
OF_TYPING = (
    *(BRANCHES, RESULT_DROPPED, RUNNING_TOTAL, BEST_ERROR_STALE, BRACKETS, OFF_BY_ONE, LOOP_EXIT),
    *(INSIDE_LOOP, OUTSIDE_LOOP, INSIDE_IF, OUTSIDE_IF, LINE_ORDER, NAME_REUSED),
)
COMMONEST = (
    *(RETURN_IN_LOOP, AXIS_MISSING, BOUNDARY, COMPARISON, AXIS, FUNCTION, RUNNING_TOTAL),
    *(BRACKETS, SWAPPED, OPERATOR, LOGIC, OFF_BY_ONE),
)
# Taking out what does not belong comes early, since a later edit may only make up for it.
IN_ORDER = (
    *(RETURN_IN_LOOP, AXIS_MISSING, MATRIX_PRODUCT, BOUNDARY, LOOP_EXIT, COMPARISON),
    *(TRUNCATED, EQUALS_NAN, LENGTH_OF_WHERE, NEGATIVE_INDEX, IS_FOR_EQUALS, KEY_ABSENT),
    *(RANGE_COMPARED, BRANCHES, AXIS, BEST_ERROR_STALE, DELETED_BY_POSITION, NOT_COPIED),
    *(EXTRA_LINE, INSIDE_LOOP, OUTSIDE_LOOP, INSIDE_IF, OUTSIDE_IF, ADDED_FOR_JOINED),
    *(RESULT_DROPPED, EXTRA_STEP, FUNCTION, RUNNING_TOTAL, START, BRACKETS),
    *(STAR_MISSING, NUMBERS_AS_MASK, SLICE_SIDE),
    *(SWAPPED, OPERATOR, LOGIC, NAME_REUSED, OFF_BY_ONE),
    *(LINE_ORDER, POSITION, VARIABLE, FIXED_NUMBER, NOT_INDEXED, STEP_MISSING),
)
