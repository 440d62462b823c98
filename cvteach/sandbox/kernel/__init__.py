"""The process in which a student's cells run."""
