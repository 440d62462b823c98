"""A static JupyterLite site: the lessons, or a course's released assignments.

build.py    what goes in, and where the site is written
lite.py     JupyterLite, its settings and the wheels that its kernel starts with
pages.py    the front page and the manual
kernel.py   what runs in the browser's kernel; startup.py starts it
"""
