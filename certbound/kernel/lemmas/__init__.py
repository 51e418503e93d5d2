"""The basic lemmas of the logic. Each is proved when it is first used."""
