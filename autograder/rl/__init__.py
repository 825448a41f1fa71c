"""MDPs, worlds, generators and judges, for assignments' suites. Holds no solver."""
