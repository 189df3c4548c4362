"""Assessors judge an output against a specification and return verdicts. They compute no score."""
