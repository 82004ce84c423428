"""Word-in-Context: does a word mean the same in two sentences, and does a think step help?"""
