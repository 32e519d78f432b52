"""Many runs over seeds, and each paper's experiments as settings plus claims."""
