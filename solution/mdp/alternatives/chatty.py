"""Debug prints, and a main block that would fail."""

from policy_iteration import evaluation_sweep as right_evaluation_sweep
from q_learning import q_update as right_q_update


def evaluation_sweep(mdp, policy, U):
    print("sweeping from", U)
    return right_evaluation_sweep(mdp, policy, U)


def q_update(Q, *step):
    print(Q, step)
    return right_q_update(Q, *step)


if __name__ == "__main__":
    raise SystemExit(input("Which grid? "))
