"""The worker that runs a submission, its wire format and its confinement."""
