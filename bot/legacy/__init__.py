"""Released functions and classes that Homeroom no longer uses, kept for older programs.

`memory/old_names/table.py` leads their old import paths here. Nothing else may import this.
"""
