"""Suspects: keys such as a patient or a video that span partitions, and that only the user can judge."""
