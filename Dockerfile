# For grading on macOS and Windows. docs/confinement.md has the commands.
# The image already holds libseccomp2, since Debian's apt depends on it.
FROM python:3.14-slim
WORKDIR /cvteach
COPY pyproject.toml README.md ./
COPY cvteach cvteach
COPY solutions solutions
COPY exercises exercises
RUN python -m pip install --no-cache-dir ".[instructor]"

WORKDIR /course
RUN useradd --create-home --uid 1000 instructor
USER instructor
ENTRYPOINT ["cvteach"]
