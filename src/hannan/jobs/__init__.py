"""The daily job: a learner or combiner that knows which rounds it has seen."""
