"""Read what a page of the manual says."""

import re

from cvteach.cli import main


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def spans(page):
    """What is set as code within the prose and the tables."""
    return re.findall(r"`([^`]+)`", re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8")))


def commands(page):
    """Each cvteach command line, in a block or in a sentence."""
    lines = [*"".join(blocks(page, "sh")).replace("\\\n", "").splitlines(), *spans(page)]
    return [line.partition("#")[0] for line in lines if re.match(r"cvteach [a-z]", line)]


def options(command):
    return {name for option in command.params for name in (*option.opts, *option.secondary_opts)}


def is_known(line):
    """Whether the command and all the options on this line exist."""
    command = main.commands.get(line.split()[1])
    return bool(command) and set(re.findall(r"[ \[](--[\w-]+)", line)) <= options(command)
