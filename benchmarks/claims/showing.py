"""Tables for the pages."""

import pandas as pd
from IPython.display import HTML


def show(table, folded=None):
    """A table of any rows, behind the heading `folded` if there is one."""
    html = pd.DataFrame(table).to_html(index=False, na_rep="", border=0, justify="left")
    return HTML(f"<details><summary>{folded}</summary>{html}</details>" if folded else html)


def show_claims(claims, folded=None):
    """A table of the rows that `judging.claim` and `judging.unjudged` make."""
    return show(pd.DataFrame(claims).drop(columns="Runs"), folded)
