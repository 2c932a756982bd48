"""The README's example, and what a user does next, with warnings as errors. Files go to the folder that is named."""

import os
import re
import sqlite3
import sys
import warnings
from dataclasses import replace
from pathlib import Path

README = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
os.chdir(sys.argv[1])
warnings.simplefilter("error")
warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")  # there is no screen for `plt.show()`
# Old ipywidgets and matplotlib call their own dependencies by names that are now deprecated.
for module in (r"ipywidgets\.", r"matplotlib\._(fontconfig_pattern|mathtext)|pyparsing\."):
    warnings.filterwarnings("ignore", category=DeprecationWarning, module=module)

example = {}
for block in re.findall(r"```python\n(.*?)```", README, re.DOTALL):
    exec(block, example)
pi, X, y, model = (example[name] for name in ("pi", "X", "y", "model"))

model.report("credit.html")
assert "Seniority" in Path("credit.html").read_text(encoding="utf-8")

explorer = pi.explore(model)
explorer.show(explorer.recordings)
assert explorer.get_state() and "Seniority" in explorer.to_html()

model.save("credit.pinfo")
assert (pi.load("credit.pinfo").predict_proba(X) == model.predict_proba(X)).all()

card, database = model.compress(), sqlite3.connect(":memory:")
X.to_sql("loans", database)
(chances,) = zip(*database.execute(card.to_sql("loans", keep=[])), strict=True)
assert abs(card.predict_proba(X)[:, 1] - chances).max() < 1e-6
database.close()

X.rename(columns={"Income": "収入の合計"}).to_csv("credit.csv", index=False, encoding="cp932")
X.to_excel("credit.xlsx", index=False)
X.to_parquet("credit.parquet")
X.to_stata("credit.dta", write_index=False)
warnings.filterwarnings("ignore", "The text was read as cp932")
for name in ("credit.csv", "credit.xlsx", "credit.parquet", "credit.dta"):
    table = pi.read_table(name).rename(columns={"収入の合計": "Income"})
    assert (model.predict(table) == model.predict(X)).all(), name

japanese = X.rename(columns={"Income": "収入"})
why = pi.PotentialRegressor(random_state=0).fit(japanese.drop(columns="Price"), X["Price"]).explain()
pi.plots.curve(why, "収入").figure.savefig("curve.png")

short = replace(pi.studies.PROTOCOLS["2022"], steps=2)
study = pi.studies.compare(
    *pi.datasets.load("crabs"), {"plain": pi.Conventional()}, short, [1, 2], runs=2, cache="cache"
)
assert pi.studies.summarize(study)["runs"].tolist() == [2, 2, 2, 2]
pi.plots.depth(study).savefig("depth.png")
