"""Terms + required slots -> gap sentences. Needs no reference, and never touches a fidelity score."""
