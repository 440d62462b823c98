import re
from collections import Counter
from pathlib import Path

import cvteach


def test_a_class_name_means_one_thing():
    sources = (path.read_text("utf-8") for path in Path(cvteach.__file__).parent.rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
