"""Name a crash that no judge has explained, where its message leaves no doubt of the cause."""

import re

from cvteach.checks.engine.exercise import Mistake, Vague

FLOAT_INDICES = Mistake(
    "float-indices",
    "Row numbers are not integers",
    "numpy cannot index with floats. Joining an array to an empty list `[]` can make them.",
)
CARET = Mistake("caret-for-power", "Wrote ^ for a power", "In Python a power is written `**`.")
FLOAT_COUNT = Mistake(
    "float-for-count",
    "Used a float as a count or position",
    "Even 2.0 will not do. `/` and multiplying by a fraction give floats, and so does `np.floor`.",
)
NONE_USED = Vague(
    "none-used-as-value",
    "Used a value that is None",
    "`rng.shuffle`, `sort` and `append` work in place and return None. Did you keep such a result?",
)
MAKER_FOR_MODEL = Mistake(
    "make-model-not-called",
    "Used make_model as if it were a model",
    "It is a function. Call it, with brackets, to get a model.",
)
SHAPES_DIFFER = Vague(
    "shapes-differ",
    "Combined arrays whose shapes do not match",
    "Print the `.shape` of each. Do they come from the same rows, and the axis that you meant?",
)
ARRAY_AS_LIST = Mistake(
    "array-as-list",
    "Treated an array as a list",
    "A numpy array lacks a list's methods. Use numpy's function for the job, or `list(...)` first.",
)
LIST_AS_ARRAY = Mistake(
    "list-as-array",
    "Treated a list as an array",
    "Arithmetic, `.mean()` and picking many positions at once need an array: see `np.array`.",
)
NOT_CALLED = Mistake(
    "function-not-called",
    "Used a function in place of its result",
    "A function runs only when it is called, with round brackets after its name.",
)
PAST_THE_END = Vague(
    "index-past-the-end",
    "Asked for a position that does not exist",
    "Positions run from 0 to one less than the length. Print the position and the length.",
)
NOTHING_FOUND = Vague(
    "empty-selection",
    "Took an item from an empty selection",
    "On this input there is nothing to pick from. Should there be? If not, handle that case first.",
)
ARRAY_AS_CONDITION = Vague(
    "array-as-condition",
    "Used a whole array as a condition",
    "Comparing arrays gives an answer for each entry, and `if`, `and` and `or` need just one. "
    "`&` and `|` work entry by entry.",
)
NEVER_ASSIGNED = Vague(
    "never-assigned",
    "Used a variable before it had a value",
    "On this input, no line that sets it has run yet. What should it start as?",
)
EQUAL_PIECES = Mistake(
    "equal-pieces-only",
    "Cut in a way that needs equal pieces",
    "`np.split` cannot share out leftover rows. It has a close relative that can.",
)
ARRAY_FOR_INTEGER = Vague(
    "many-for-one",
    "Gave several values where one whole number goes",
    "`range` takes a count, a list takes one position, and `np.concatenate` takes its arrays "
    "together in one pair of brackets.",
)
ONE_FOR_MANY = Vague(
    "one-for-many",
    "Used a single number as a sequence",
    "There is only one value here. To loop that many times, use `range`.",
)
VALUE_AS_INDEX = Vague(
    "value-as-index",
    "Indexed with something that is not a position",
    "Print what is in the square brackets. Is it a value, where its position was meant? A set of "
    "positions has to become a list.",
)
NOT_CALLABLE = Vague(
    "called-a-value",
    "Called something that is not a function",
    "`size` and `shape` take no brackets, and indexing takes square ones. Or has a variable taken "
    "a function's name?",
)
WRONG_ARGUMENTS = Vague(
    "wrong-arguments",
    "Called a function with too many or too few arguments",
    "Compare the call with the task. A pair passed as one argument needs brackets of its own.",
)
OTHER_RANDOM_API = Mistake(
    "not-a-generator-method",
    "Used a method that rng does not have",
    "A numpy Generator has `permutation`, `shuffle`, `choice`, `integers` and `random`.",
)
RANGE_CHANGED = Mistake(
    "range-as-list", "Tried to change a range", "A `range` is fixed. Make a list or array of it."
)
BITWISE = Mistake(
    "bitwise-for-logical",
    "Joined bare comparisons with | or &",
    "`|` and `&` act before `<` and `>` do. Use `or` and `and`, or bracket each comparison.",
)
ARRAY_AS_KEY = Vague(
    "array-for-value",
    "Used a whole array where one value goes",
    "Labels are counted one by one. Did you pass rows of a table, or a list of arrays, in place "
    "of one flat array?",
)
DICT_AS_KEY = Mistake(
    "dict-as-key",
    "Used a dict or list as a key",
    "A key or a set's member must not be able to change. Use a tuple, or keep a list of pairs.",
)
TUPLE_CHANGED = Mistake(
    "tuple-as-list", "Tried to change a tuple", "A tuple is fixed. Make a new one in its place."
)
RAGGED = Vague(
    "ragged-array",
    "Made one array of pieces that differ in length",
    "`np.array` stacks equal pieces into a table. `np.concatenate` joins any pieces end to end.",
)
BAD_UNPACKING = Vague(
    "wrong-unpacking",
    "Unpacked into the wrong number of names",
    "Print what you unpack. A loop over a dict gives only its keys; `.items()` gives pairs.",
)
BOUNDS_REVERSED = Mistake(
    "bounds-reversed",
    "Gave a lower bound above the upper one",
    "`rng.uniform` takes the lower bound first, then the upper, and only then the size.",
)
NO_SUCH_METHOD = Mistake(
    "not-a-model-method",
    "Asked a model for something that it does not have",
    "Rely only on the methods that the task names, such as `fit` and `predict`.",
)

FIT_RESULT = Mistake(
    "model-for-data",
    "Used a model or step in place of its output",
    "`fit` only learns, and returns the object itself. Numbers come from `predict` or `transform`.",
)
PARTICULAR_LABELS = Mistake(
    "particular-labels",
    "Works only for particular labels",
    "Labels can be any text or integers. `np.unique` and `Counter` can count any of them.",
)
SINGULAR = Vague(
    "singular-matrix",
    "Inverted a matrix that has no inverse",
    "Print its shape. Are the factors in the right order, with the transpose on the right one?",
)
TYPES_DIFFER = Vague(
    "types-differ",
    "Combined values of kinds that do not go together",
    "Print each value on that line, with its `type`. Which is not what you took it for?",
)
NO_SUCH_ATTRIBUTE = Vague(
    "no-such-attribute",
    "Used a method or attribute that does not exist",
    "Check its spelling, and print the `type` of what stands before the dot.",
)
DIVISION_BY_ZERO = Vague(
    "division-by-zero", "Divided by zero", "On this input, why is there nothing to divide by?"
)
NO_SUCH_KEY = Vague(
    "no-such-key",
    "Looked up a key that the dict does not have",
    "Print the dict. Is that a position or a value, or a key that is there only sometimes?",
)
PARTS_OVERLAP = Mistake(
    "parts-overlap",
    "Made a split whose two parts share rows",
    "A model must not be scored on rows that it has seen. Where does each part begin and end?",
)
OTHER_TABLE = Mistake(
    "splits-of-another-table",
    "Applied splits to other rows than they were made for",
    "Splits count from 0 within the rows that you made them for. Pass just those rows with them.",
)
ONE_NUMBER_ONLY = Mistake(
    "array-for-number",
    "Gave an array to a function that takes one number",
    "`float`, `int` and the functions of `math` take one number. numpy's take whole arrays.",
)
_BY_TYPE: dict[type, Mistake] = {ZeroDivisionError: DIVISION_BY_ZERO, KeyError: NO_SUCH_KEY}

_SIGNS = (
    (r"unhashable type: '(dict|list)'", DICT_AS_KEY),
    (r"'tuple' object does not support item assignment", TUPLE_CHANGED),
    (r"arrays can be converted to Python scalars", ONE_NUMBER_ONLY),
    (r"has an inhomogeneous shape", RAGGED),
    (r"(too many|not enough) values to unpack", BAD_UNPACKING),
    (r"^high - low < 0", BOUNDS_REVERSED),
    (r"'Recorded' object has no attribute", NO_SUCH_METHOD),
    (r"must be an iterable, not \w*(method|function)", NOT_CALLED),
    (r"for [|&]: .*float|ufunc 'bitwise_(or|and)' not supported", BITWISE),
    (r"unhashable type: 'numpy.ndarray'", ARRAY_AS_KEY),
    (r"X has \d+ rows but y has", SHAPES_DIFFER),
    (r"ufunc 'bitwise_xor' not supported|for \^: '[\w.]*float", CARET),
    (r"slice indices must be integers|float\d*' object cannot be interpreted as an", FLOAT_COUNT),
    (r"'NoneType' object is not (subscriptable|iterable)", NONE_USED),
    (r"'Recorder' object has no attribute '(fit|predict)'", MAKER_FOR_MODEL),
    (
        r"'numpy.ndarray' object has no attribute '(index|count|append|extend|pop|remove)'",
        ARRAY_AS_LIST,
    ),
    (
        r"'list' object has no attribute '(mean|sum|var|min|max|argmin|shape|reshape|T)'",
        LIST_AS_ARRAY,
    ),
    (r"for (-|/|\*\* or pow\(\)): 'list' and", LIST_AS_ARRAY),
    (
        r"non-iterable (function|_Samples) |'(\w*method|function|_Samples)' object is not",
        NOT_CALLED,
    ),
    (
        r"for axis 0 with size 0|zero-size array|(of|is) an empty sequence|argument is empty",
        NOTHING_FOUND,
    ),
    (r"is out of bounds for axis|list (assignment )?index out of range", PAST_THE_END),
    (r"truth value of an array with more than one", ARRAY_AS_CONDITION),
    (r"only integer scalar arrays|'(list|tuple)' object cannot be interpreted", ARRAY_FOR_INTEGER),
    (r"'(numpy\.)?(int|float)\d*' object is not iterable", ONE_FOR_MANY),
    (r"only integers, slices|must be integers or slices, not (numpy\.)?float", VALUE_AS_INDEX),
    (r"'(numpy\.)?((int|float)\d*|ndarray|list|tuple)' object is not callable", NOT_CALLABLE),
    (r"'Recorded' object is not callable", NOT_CALLABLE),
    (r"\(\) (missing \d+ required|takes .* (given|arguments))", WRONG_ARGUMENTS),
    (r"Cannot interpret '\d+' as a data type", WRONG_ARGUMENTS),
    (r"\.Generator' object has no attribute", OTHER_RANDOM_API),
    (r"'range' object (does not support item|has no attribute '(pop|remove))", RANGE_CHANGED),
    (r"need at least one array to|^y is empty", NOTHING_FOUND),
    (r"cannot access local variable", NEVER_ASSIGNED),
    (r"array split does not result in an equal division", EQUAL_PIECES),
    (r"arrays used as indices must be of integer", FLOAT_INDICES),
    (r"mismatch in its core dimension|shapes .* not aligned|boolean index did not", SHAPES_DIFFER),
    (r"could not be broadcast together|values but there are \d+ predictions", SHAPES_DIFFER),
    (r"(not|and|:) '(Recorded|_Traced\w*)'", FIT_RESULT),
    (r"Cannot cast array data from dtype\('<U|must have no negative elements", PARTICULAR_LABELS),
    (r"rows in both parts", PARTS_OVERLAP),
    (r"^The splits are of \d+ rows", OTHER_TABLE),
    (r"^Singular matrix", SINGULAR),
    (r"must be square|too many indices|same number of dimensions|cannot reshape", SHAPES_DIFFER),
    (r"'NoneType'", NONE_USED),
    (r"unsupported operand|not supported between|not contain a loop|can only concat", TYPES_DIFFER),
    (r"has no attribute", NO_SUCH_ATTRIBUTE),
)


def cause_of(error: BaseException | None) -> Mistake | None:
    """The mistake that this error's message gives away, if any.

    >>> cause_of(TypeError("'NoneType' object is not subscriptable")).id
    'none-used-as-value'
    """
    by_message = (mistake for sign, mistake in _SIGNS if re.search(sign, str(error)))
    return next(by_message, _BY_TYPE.get(type(error)))
