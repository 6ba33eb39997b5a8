"""The learners of Carroll and Cha's paper on stacked generalization for protein localization."""
