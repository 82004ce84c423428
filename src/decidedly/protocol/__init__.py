"""The System One protocol as frozen values: questions, answers, drafts and limits."""
