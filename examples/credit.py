"""A lender's scorecard, on a spreadsheet of applicants that the lender never sees.

lutsmith try examples/credit.py:score @examples/applicants.csv 600
"""

import numpy as np

import lutsmith as ls


def points(values, limits, awards):
    return np.array(awards)[np.digitize(values, limits)]


def score(applicants: ls.uint18[4, 4], cutoff: ls.clear(ls.uint10)):
    age, income, debt, late_payments = applicants.T
    total = (
        points(age, [25, 35, 50], [300, 340, 380, 400])
        + points(income, [20_000, 60_000], [0, 100, 200])
        + np.select([5 * debt < income, 2 * debt < income], [200, 100])
        - 40 * np.minimum(late_payments, 5)
    )
    return {"score": total, "approved": total >= cutoff}
