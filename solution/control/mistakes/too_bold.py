"""Your agent reaches the right exit, but takes the short way by the pit.

It makes a detour only if the edge is a risk, and if the extra steps cost less than that risk.

Which of your numbers can make it fall in?
"""


def far_the_long_way():
    return 0.9, 0.0, 0.0
