"""Model files from the Hugging Face hub or a folder, and the revisions that name them."""
