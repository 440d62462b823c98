"""The browser's kernel runs this among the learner's names, so it leaves none behind."""

if __name__ == "__main__":
    __import__("importlib").import_module("cvteach.course.site.kernel").prepare()
