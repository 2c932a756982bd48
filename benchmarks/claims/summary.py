"""Both papers at a glance. Nothing is judged here: the verdicts are those of the two papers' modules."""

import pandas as pd

from . import paper_2018, paper_2022, wiring_2018
from .judging import DOES_NOT_HOLD, NOT_PUBLIC, VERDICTS
from .runs import published, read


def claims():
    return pd.concat({2018: paper_2018.claims(), 2022: paper_2022.claims()}, names=["Paper"]).reset_index("Paper")


def table_values():
    """A row for each number in the 2018 paper's two tables."""
    tables = {data: paper_2018.regenerated(data)[1] for data in published(2018)["data"].unique()}
    return pd.concat(tables, names=["Data"]).reset_index("Data")


def counts(claims, values):
    """How many claims and table values of each paper have each verdict."""
    verdicts = {
        **{f"{year} claims": own["Verdict"] for year, own in claims.groupby("Paper")},
        "2018 table values": values["Verdict"],
        "2018 output correlations": pd.DataFrame(wiring_2018.between_outputs())["Verdict"],
        "2022 table values": pd.Series(
            [NOT_PUBLIC] * published(2022).groupby(["data", "row"])[["accuracy", "corr"]].first().size
        ),
    }
    table = pd.DataFrame({name: own.value_counts().reindex(VERDICTS, fill_value=0) for name, own in verdicts.items()})
    table.loc["all"] = [len(own) for own in verdicts.values()]
    return table.rename_axis("").reset_index()


def contrary_values(values):
    """For each table and statistic: how many values do not hold because ours is lower, and how many because higher."""
    ours = values["Ours, for ten runs"].str.split().str[0].str.replace("−", "-").astype(float)
    contrary, lower = values["Verdict"] == DOES_NOT_HOLD, ours < values["Paper"].astype(float)
    sides = pd.DataFrame({"Ours lower": contrary & lower, "Ours higher": contrary & ~lower, "Of": 1})
    return sides.groupby([values["Data"], values["Value"]]).sum().reset_index()


def correlations(forced="forced (1.3, 0.95)"):
    """The 2022 paper's Corr beside ours, each with its accuracy, for forced reduction and for logistic regression."""
    paper = published(2022).set_index(["data", "method"])
    for data in paper_2022.STAND_INS:
        for method in (forced, "logistic"):
            runs, theirs = read(data).query("method == @method"), paper.loc[(data, method)]
            yield {
                "Data": data,
                "Method": method,
                "Paper": f"{theirs['corr']:.3f} ({theirs['accuracy']:.2f})",
                "Stand-in": f"{runs['pooled_correlation'].iloc[0]:.2f} ({1 - runs['error'].mean():.2f})".replace(
                    "-", "−"
                ),
            }
