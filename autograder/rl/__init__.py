"""MDPs, worlds, generators and judges, for assignments' suites. Holds no solver."""

from autograder.rl.mdp import MDP

__all__ = ["MDP"]
