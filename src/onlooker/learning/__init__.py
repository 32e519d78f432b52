"""Learn the task: the `Learner`, with Price & Boutilier's method and our guided one."""
