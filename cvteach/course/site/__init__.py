"""A static JupyterLite site: the lessons, or a course's released assignments."""
