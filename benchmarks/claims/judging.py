"""From a value for each run to a verdict."""

import numpy as np

from potential_info.summaries import interval

from .runs import read

VERDICTS = ("holds", "within noise", "does not hold", "not tested", "data not public")
HOLDS, WITHIN_NOISE, DOES_NOT_HOLD, NOT_TESTED, NOT_PUBLIC = VERDICTS


def with_interval(mean, low, high, digits):
    return f"{mean:.{digits}f} ({low:.{digits}f}\u00a0to\u00a0{high:.{digits}f})".replace("-", "−")


def estimate(values, digits=4):
    return with_interval(values.mean(), *interval(values), digits) if values.count() > 1 else "none"


def failed(runs):
    return f"{(runs['status'] != 'learned').sum()}\u00a0of\u00a0{len(runs)}"


def unjudged(text, data, why, verdict=NOT_TESTED, *, ours="", runs=()):
    """The row of a claim that no run of ours can judge. `runs` names the files, if any, that show why."""
    return {"Claim": text, "Data": data, "Measured as": why, "Ours": ours, "Verdict": verdict, "Runs": tuple(runs)}


def claim(text, data, measured, values, side, threshold=0, *, runs=None, test_share=None):
    """The row of a claim that the mean of `values`, one for each run, lies on one `side` of `threshold`.

    `runs` names the files that the values come from: `data`'s own by default. `test_share` widens the interval for
    the overlap of the splits. It is that of `data`'s runs by default, and 0 for independent values.
    """
    low, high = interval(values, read(data)["test_share"].iloc[0] if test_share is None else test_share)
    agrees, differs = {"above": (low > threshold, high < threshold), "below": (high < threshold, low > threshold)}[side]
    digits = int(np.clip(1 - np.floor(np.log10(high - low)), 0, 4))
    return {
        "Claim": text,
        "Data": data,
        "Measured as": f"{measured}, {side} {threshold}",
        "Ours": with_interval(values.mean(), low, high, digits),
        "Verdict": HOLDS if agrees else DOES_NOT_HOLD if differs else WITHIN_NOISE,
        "Runs": tuple(runs or [data]),
    }
