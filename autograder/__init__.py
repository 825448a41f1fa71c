"""Bellmark: autograded assignments that grade fairly and name the mistake."""

__version__ = "0.1.0"
