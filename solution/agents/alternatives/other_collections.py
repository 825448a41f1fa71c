"""Gives the predecessors in another kind of collection, and in another order."""

FORMS = ("set", "generator", "lists")
FORM = FORMS[0]


class SweepingAgent:
    def predecessors(self, state):
        pairs = (pair for pair in reversed(self.model) if self.model[pair][1] == state)
        if FORM == "generator":
            return pairs
        return set(pairs) if FORM == "set" else [list(pair) for pair in pairs]
