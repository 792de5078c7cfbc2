"""What methods are asked to do, and how their answers are scored."""
