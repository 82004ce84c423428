"""Which composer gives the best answers for its cost?"""
