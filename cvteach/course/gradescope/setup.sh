#!/usr/bin/env bash
# Gradescope runs this once, to build the image. That image's Python is too old for cvteach, so uv
# fetches the version that this zip was made with.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m pip --version || { apt-get update && apt-get install --yes python3-pip; }
ldconfig -p | grep libseccomp.so.2 || { apt-get update && apt-get install --yes libseccomp2; }
python3 -m pip install --quiet --target tools uv

export UV_PYTHON_INSTALL_DIR="$PWD/python" UV_NO_CACHE=1
tools/bin/uv venv --no-project --python "$(cat source/python-version)" venv
tools/bin/uv pip install --python venv --compile-bytecode --requirement source/requirements.txt

# If something is missing, let it fail now and not on the first submission.
PYTHONPATH="$PWD/source/library" venv/bin/python -c "import cvteach.course.gradescope.autograder"
