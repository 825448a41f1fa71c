"""The public checks again, on cases from a secret seed."""

from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import again

from ..public import test_agents as public

test_refuses_alpha = weight(3)(again(public.test_refuses_alpha))
test_q_learning = weight(17)(again(public.test_q_learning))
test_target = weight(9)(again(public.test_target))
test_predecessors = weight(9)(again(public.test_predecessors))
test_sweeping = weight(22)(again(public.test_sweeping))
