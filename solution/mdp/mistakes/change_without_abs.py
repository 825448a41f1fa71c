"""Your code seems to measure the change in U with its sign.

A fall is a change too, but with its sign it looks smaller than any tolerance, and the loop stops
too soon.

Look at the difference in your stopping test.
"""

CHANGES = {
    "largest rise": [
        ("_has_settled", "np.abs(U - previous).max()", "(U - previous).max()"),
        ("policy_value", "np.abs(U - previous).max()", "(U - previous).max()"),
    ],
    "largest fall": [
        ("_has_settled", "np.abs(U - previous).max()", "(previous - U).max()"),
        ("policy_value", "np.abs(U - previous).max()", "(previous - U).max()"),
    ],
    "total rise": [
        ("_has_settled", "np.abs(U - previous).max()", "(U - previous).sum()"),
        ("policy_value", "np.abs(U - previous).max()", "(U - previous).sum()"),
    ],
    "total fall": [
        ("_has_settled", "np.abs(U - previous).max()", "(previous - U).sum()"),
        ("policy_value", "np.abs(U - previous).max()", "(previous - U).sum()"),
    ],
    "size of largest rise": [
        ("_has_settled", "np.abs(U - previous).max()", "abs((U - previous).max())"),
        ("policy_value", "np.abs(U - previous).max()", "abs((U - previous).max())"),
    ],
}
