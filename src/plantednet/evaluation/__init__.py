"""Methods, and the scores that compare their answers with the truth."""
