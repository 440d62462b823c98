"""Shortcuts that give the plain cross-validation loop's answers sooner. Read these last.

`shortcuts` lists them. Each scores many models of one class from one piece of work.
"""
