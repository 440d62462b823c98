"""A learner's functions: call them as their lessons promise, and judge what comes back."""
