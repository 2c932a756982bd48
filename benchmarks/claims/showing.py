"""Tables for the pages. Their links are relative to `nbs/guide`."""

from html import escape

import pandas as pd
from IPython.display import HTML

TUTORIALS = {
    "crabs": "crabs",
    "wholesale": "wholesale",
    "hr": "human_resources",
    "bankruptcy": "bankruptcy",
    "reviews": "text",
    "samples": "bankruptcy",  # whose settings they take
}


def as_html(table, folded, *, escaped):
    """The verdict comes last, where the site's style keeps it on a narrow screen."""
    judged = "Verdict" in table
    table = table[[*table.columns.drop("Verdict"), "Verdict"]] if judged else table
    classes = "judged" if judged else None
    html = table.to_html(index=False, na_rep="", border=0, justify="left", classes=classes, escape=not escaped)
    return HTML(f"<details><summary>{escape(folded)}</summary>{html}</details>" if folded else html)


def show(table, folded=None):
    """A table of any rows, behind the heading `folded` if there is one."""
    return as_html(pd.DataFrame(table), folded, escaped=False)


def link(text, address):
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def described(claim):
    """A claim and its data, over how it is measured and the links to its tutorial and its runs."""
    tutorial = link("tutorial", f"../tutorials/{TUTORIALS[claim['Data']]}.ipynb")
    runs = [link(f"{name}.csv", f"../../benchmarks/results/studies/{name}.csv") for name in claim["Runs"]]
    details = " · ".join([escape(claim["Measured as"]), tutorial, *runs])
    return f"{escape(claim['Claim'])}: <b>{escape(claim['Data'])}</b><br><small>{details}</small>"


def show_claims(claims, folded=None):
    """A table of the rows that `judging.claim` and `judging.unjudged` make."""
    claims = pd.DataFrame(claims)
    cells = claims.drop(columns=["Data", "Measured as", "Runs"]).map(str).map(escape)
    cells["Claim"] = [described(claim) for claim in claims.to_dict("records")]
    cells["Ours"] = cells["Ours"].str.replace("\u00a0to", " to")  # an interval may fold
    return as_html(cells, folded, escaped=True)
