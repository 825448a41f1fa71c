"""What staff do to an assignment: stubs, cases, verification and zips."""
