from pathlib import Path

ROOT = Path(__file__).parents[2]
# Public evaluation data, which is not part of the project. Tests that read it skip without it.
PUBLIC_DATA = ROOT.parent / "shared" / "data"
