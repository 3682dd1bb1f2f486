"""The Label Studio round trip: tasks out, annotations in, merged into a corpus, with their agreement."""
